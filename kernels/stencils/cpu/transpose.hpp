#pragma once

// Transposes a square of numbers that is held in vectors.

#include "stencils/cpu/vectors.hpp"

/// Exchanges the upper half of each group of 2 * `half` lanes in `low` with the lower half of that
/// group in `high`.
template <int half, int... lane>
DEVICE void exchange_halves(Lanes& low, Lanes& high, std::integer_sequence<int, lane...> /*all*/) {
  const Lanes new_low = shuffled<((lane & half) == 0 ? lane : lanes + lane - half)...>(low, high);
  high = shuffled<((lane & half) == 0 ? lane + half : lanes + lane)...>(low, high);
  low = new_low;
}

/// `square` has `lanes` vectors.
template <int half = lanes / 2>
DEVICE void transpose(Lanes* square) {
  if constexpr (half > 0) {
#pragma GCC unroll 16
    for (Index row = 0; row < lanes; ++row) {
      if ((row & half) == 0) {
        exchange_halves<half>(square[row], square[row + half],
                              std::make_integer_sequence<int, lanes>{});
      }
    }
    transpose<half / 2>(square);
  }
}
