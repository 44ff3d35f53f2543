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
