#pragma once

// gbench puts this before a launcher, or a kernel that nvcc or hipcc compiles together with its
// launch.

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define GBENCH_RUNTIME(name) hip##name
#else
#define GBENCH_RUNTIME(name) cuda##name
#endif

#include "own/gpu_types.hpp"
#include "own/invoke.hpp"

#include <cstdint>

namespace gbench_own {

using Status = GBENCH_RUNTIME(Error_t);
using StreamHandle = GBENCH_RUNTIME(Stream_t);

/// Returns null, or the text of an error that an earlier call has left.
inline const char* last_error() {
  const Status status = GBENCH_RUNTIME(GetLastError)();
  return status == GBENCH_RUNTIME(Success) ? nullptr : GBENCH_RUNTIME(GetErrorString)(status);
}

inline const char* text_of(Status status) {
  return status == GBENCH_RUNTIME(Success) ? nullptr : GBENCH_RUNTIME(GetErrorString)(status);
}

inline const char* text_of(bool succeeded) {
  return succeeded ? nullptr : "the launcher returned false";
}

/// The libraries' own status types are all 0 for success.
template <class Code>
const char* text_of(Code code) {
  return static_cast<long long>(code) == 0 ? nullptr
                                           : "the launcher returned a status other than 0";
}

/// gbench leaves the last argument's place for the stream.
template <bool fits, class Function>
const char* call_launcher(Function function, const Call& call, int count, void* stream) {
  call.arguments[count] = static_cast<void*>(&stream);
  const char* returned = text_of(invoke_if<fits>(function, call.arguments));
  const char* left = last_error();
  return left != nullptr ? left : returned;
}

inline const char* launch_kernel(const void* kernel, const Call& call, void* stream) {
  const dim3 grid(call.grid[0], call.grid[1], call.grid[2]);
  const dim3 block(call.block[0], call.block[1], call.block[2]);
  const auto shared_bytes = static_cast<int>(call.shared_bytes);
  if (call.resources == nullptr) {
    return text_of(GBENCH_RUNTIME(LaunchKernel)(
        kernel, grid, block, call.arguments, call.shared_bytes, static_cast<StreamHandle>(stream)));
  }
  // This call comes before any launch, so it also makes room for the dynamic shared memory.
  GBENCH_RUNTIME(FuncAttributes) attributes{};
  (void)GBENCH_RUNTIME(FuncGetAttributes)(&attributes, kernel);
  (void)GBENCH_RUNTIME(FuncSetAttribute)(
      kernel, GBENCH_RUNTIME(FuncAttributeMaxDynamicSharedMemorySize), shared_bytes);
  call.resources[0] = attributes.numRegs;
  call.resources[1] = static_cast<int>(attributes.localSizeBytes);
  call.resources[2] = static_cast<int>(attributes.sharedSizeBytes);
  (void)GBENCH_RUNTIME(OccupancyMaxActiveBlocksPerMultiprocessor)(
      &call.resources[3], kernel, static_cast<int>(block.x * block.y * block.z), call.shared_bytes);
  return last_error();
}

} // namespace gbench_own
