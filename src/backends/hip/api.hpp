#pragma once

// HIP's runtime and compiler, loaded on first use so that gbench starts where there is no ROCm.

#include "base/shared_library.hpp"

// Leaves out the template overloads, so that each function has one type.
#define __HIP_DISABLE_CPP_FUNCTIONS__ // NOLINT(*-reserved-macro-identifier)
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

namespace gbench::hip {

const SharedLibrary& runtime_library();
const SharedLibrary& compiler_library();

/// Throws PointFailure, naming the call, unless it succeeded.
void check(hipError_t result, const char* call);

} // namespace gbench::hip

#ifdef __HIP_PLATFORM_NVIDIA__
// The tests' build for NVIDIA hardware, where HIP is inline functions over CUDA.
#define HIP_FUNCTION(function) function
#define HIPRTC_FUNCTION(function) function
#else
#define HIP_FUNCTION(function) GBENCH_SYMBOL(::gbench::hip::runtime_library(), function)
#define HIPRTC_FUNCTION(function) GBENCH_SYMBOL(::gbench::hip::compiler_library(), function)
#endif

#define HIP_CALL(function, ...) ::gbench::hip::check(HIP_FUNCTION(function)(__VA_ARGS__), #function)
