#pragma once

// The same for the CPU and for AMD's GPUs. Needs their DEVICE before it.

#include "common/types.hpp"

DEVICE u32 count_ones(u32 word) {
  return __builtin_popcount(word);
}

/// a * b + c, rounded once.
DEVICE f64 fused(f64 a, f64 b, f64 c) {
  return __builtin_fma(a, b, c);
}

template <class T>
DEVICE T reciprocal(T x) {
  return 1 / x;
}
