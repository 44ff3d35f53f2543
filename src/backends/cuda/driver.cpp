#include "backends/cuda/driver.hpp"

#include "gbench/errors.hpp"

namespace gbench::cuda {

const SharedLibrary& driver() {
  static const SharedLibrary library("libcuda.so.1");
  return library;
}

void check(CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) {
    const char* text = nullptr;
    CUDA_FUNCTION(cuGetErrorString)(result, &text);
    throw PointFailure("{}: {}", call, text != nullptr ? text : "unknown error");
  }
}

int attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  CUDA_CALL(cuDeviceGetAttribute, &value, which, device);
  return value;
}

} // namespace gbench::cuda
