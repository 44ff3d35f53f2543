#include "backends/cuda/driver.hpp"

#include "backends/cuda/toolkits.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <sys/resource.h>

namespace gbench::cuda {
namespace {

/// Returns a remedy for an error whose text from the driver gives none.
std::string advice_for(CUresult result) {
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  if (result == CUDA_ERROR_OUT_OF_MEMORY && addresses.rlim_cur != RLIM_INFINITY) {
    return fmt::format("; CUDA reserves more addresses than `ulimit -v` allows here ({}), so raise "
                       "that limit",
                       human_bytes(static_cast<double>(addresses.rlim_cur)));
  }
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
      visible != nullptr &&
      (result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_INVALID_DEVICE)) {
    return fmt::format("; CUDA_VISIBLE_DEVICES is '{}'", visible);
  }
  switch (result) {
  case CUDA_ERROR_STUB_LIBRARY:
    return "; libcuda.so.1 is a toolkit's stub, so take its folder out of LD_LIBRARY_PATH";
  case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    return "; libcuda.so.1 and the kernel's module differ in version, as after an update with no "
           "reboot";
  case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    return "; the compiler is newer than the driver, so update the driver or use an older compiler";
  default:
    return "";
  }
}

} // namespace

const SharedLibrary& driver() {
  static const SharedLibrary library("libcuda.so.1");
  return library;
}

void start_driver() {
  try {
    driver();
  } catch (const PointFailure& error) {
    // A container may have the GPU's device files and lack the library.
    if (contains(error.what(), "No such file") && !fs::exists("/dev/nvidiactl")) {
      throw NoDevice("no driver is installed ({})", error.what());
    }
    throw;
  }
  CUDA_CALL(cuInit, 0);
  Release release = 0;
  CUDA_CALL(cuDriverGetVersion, &release);
  if (release < oldest_release) {
    throw PointFailure("it supports CUDA {}, and gbench needs {} or later; update the driver",
                       release_name(release), release_name(oldest_release));
  }
}

void check(CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) {
    const char* text = nullptr;
    CUDA_FUNCTION(cuGetErrorString)(result, &text);
    throw PointFailure("{}: {}{}", call,
                       text != nullptr ? text : fmt::format("error {}", static_cast<int>(result)),
                       advice_for(result));
  }
}

CUdevice device_of(int id) {
  CUdevice device = 0;
  CUDA_CALL(cuDeviceGet, &device, id);
  return device;
}

int attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  CUDA_CALL(cuDeviceGetAttribute, &value, which, device);
  return value;
}

} // namespace gbench::cuda
