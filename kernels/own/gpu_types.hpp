#pragma once

// The toolkit's 16-bit floats. Their headers are slow to compile, so each waits until it is needed.

#if defined(GBENCH_USES_FLOAT16) && !defined(__HIP__)
#include <cuda_fp16.h>
#elif defined(GBENCH_USES_FLOAT16) && !defined(__HIPCC_RTC__)
#include <hip/hip_fp16.h>
#endif

#if defined(GBENCH_USES_BFLOAT16) && !defined(__HIP__)
#include <cuda_bf16.h>
#elif defined(GBENCH_USES_BFLOAT16) && !defined(__HIPCC_RTC__)
#include <hip/hip_bfloat16.h>
#endif

#include "own/signature.hpp"

namespace gbench {

using float16 = __half;
#ifdef __HIPCC_RTC__
/// Not every hiprtc has a bfloat16. This one computes in float, and rounds to even.
class bfloat16 { // NOLINT(readability-identifier-naming): it stands beside the toolkits' types
public:
  bfloat16() = default;
  __device__ bfloat16(float value) {
    const auto bits = __builtin_bit_cast(unsigned, value);
    const unsigned rounded = bits + 0x7FFFU + ((bits >> 16U) & 1U);
    bits_ = static_cast<unsigned short>(value == value ? rounded >> 16U : 0x7FFFU);
  }
  __device__ operator float() const { return __builtin_bit_cast(float, unsigned{bits_} << 16U); }

  __device__ bfloat16& operator+=(float other) { return *this = *this + other; }
  __device__ bfloat16& operator-=(float other) { return *this = *this - other; }
  __device__ bfloat16& operator*=(float other) { return *this = *this * other; }
  __device__ bfloat16& operator/=(float other) { return *this = *this / other; }

private:
  unsigned short bits_;
};
#elif defined(__HIP__)
using bfloat16 = hip_bfloat16;
#else
using bfloat16 = __nv_bfloat16;
#endif

} // namespace gbench
