#pragma once

// These functions are the same for the CPU and for AMD's GPUs. DEVICE must be defined first.

#include "common/types.hpp"

DEVICE u32 count_ones(u32 word) {
  return __builtin_popcount(word);
}

/// Returns a * b + c, rounded once.
DEVICE f64 fused(f64 a, f64 b, f64 c) {
  return __builtin_fma(a, b, c);
}

template <class T>
DEVICE T reciprocal(T x) {
  return 1 / x;
}
