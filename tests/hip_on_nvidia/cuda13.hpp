#pragma once

// Included before every file of the build for HIP's NVIDIA platform. ROCm 5.2's headers for it
// predate CUDA 13, and hide the graph calls from any compiler but nvcc.

#include <cuda.h>
#include <cuda_runtime_api.h>

#if CUDA_VERSION >= 13000
/// With the fields that CUDA 13 has dropped.
struct OlderDeviceProperties : cudaDeviceProp {
  int clockRate;
  int memoryClockRate;
  int computeMode;
  int cooperativeMultiDeviceLaunch;
  int kernelExecTimeoutEnabled;
};

inline cudaError_t get_older_properties(OlderDeviceProperties* properties, int device) {
  *properties = {};
  cudaDeviceGetAttribute(&properties->clockRate, cudaDevAttrClockRate, device);
  cudaDeviceGetAttribute(&properties->memoryClockRate, cudaDevAttrMemoryClockRate, device);
  return cudaGetDeviceProperties(properties, device);
}

#define cudaDeviceProp OlderDeviceProperties
#define cudaGetDeviceProperties get_older_properties

// Calls that have changed or gone, in wrappers that gbench does not use.
#undef cuCtxCreate
#define cuCtxCreate(...) CUDA_ERROR_NOT_SUPPORTED
#define cudaMemAdvise(...) cudaErrorNotSupported
#define cudaMemPrefetchAsync(...) cudaErrorNotSupported
#define cudaLaunchCooperativeKernelMultiDevice(...) cudaErrorNotSupported
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrCooperativeLaunch
#endif

#define cudaBindTexture(...) cudaErrorNotSupported
#define cudaBindTexture2D(...) cudaErrorNotSupported
#define cudaGetTextureAlignmentOffset(...) cudaErrorNotSupported

#include <hip/hip_runtime_api.h>

#if HIP_VERSION_MAJOR < 6
/// The CUDA function with HIP's error codes.
template <auto function>
constexpr auto as_hip =
    [](auto... arguments) { return hipCUDAErrorTohipError(function(arguments...)); };

inline constexpr auto hipStreamBeginCapture = as_hip<cudaStreamBeginCapture>;
inline constexpr auto hipStreamEndCapture = as_hip<cudaStreamEndCapture>;
inline constexpr auto hipGraphLaunch = as_hip<cudaGraphLaunch>;
inline constexpr auto hipGraphDestroy = as_hip<cudaGraphDestroy>;
inline constexpr auto hipGraphExecDestroy = as_hip<cudaGraphExecDestroy>;

inline hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, void* /*node*/,
                                      char* /*log*/, size_t /*log_size*/) {
  return hipCUDAErrorTohipError(cudaGraphInstantiateWithFlags(executable, graph, 0));
}
#endif

/// HIP has no call that raises a kernel's shared memory above NVIDIA's default of 48 KiB. These two
/// wrappers give every kernel as much as an AMD GPU does.
inline constexpr int amd_shared_bytes = 64 * 1024;

inline hipError_t get_attribute_as_on_amd(int* value, hipDeviceAttribute_t attribute, int device) {
  const hipError_t result = hipDeviceGetAttribute(value, attribute, device);
  *value = attribute == hipDeviceAttributeMaxSharedMemoryPerBlock ? amd_shared_bytes : *value;
  return result;
}

inline hipError_t get_function_as_on_amd(hipFunction_t* function, hipModule_t module,
                                         const char* name) {
  if (const hipError_t result = hipModuleGetFunction(function, module, name);
      result != hipSuccess) {
    return result;
  }
  int static_bytes = 0;
  cuFuncGetAttribute(&static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, *function);
  return hipCUResultTohipError(cuFuncSetAttribute(
      *function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, amd_shared_bytes - static_bytes));
}

#define hipDeviceGetAttribute get_attribute_as_on_amd
#define hipModuleGetFunction get_function_as_on_amd
