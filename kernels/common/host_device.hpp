#pragma once

// HOST_DEVICE marks a function in a header that both the host and kernels include. A kernel
// includes its prelude first.

#include "common/types.hpp"

#ifdef DEVICE
#define HOST_DEVICE DEVICE
#else
#define HOST_DEVICE inline
#endif

/// Applies the finalizer of SplitMix64 to a separate sequence for each seed.
HOST_DEVICE u64 random_word(u64 seed, u64 index) {
  u64 bits = (seed * 0xD1342543DE82EF95ULL) + ((index + 1) * 0x9E3779B97F4A7C15ULL);
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31U);
}
