#pragma once

// A core makes less than one increment a cycle. Where there are few places, a counter for any two
// of them takes two samples at once. Constant: COPIES.

#include "histogram/binning.hpp"

template <u64 run_pixels>
class PairCounts {
public:
  /// `table` is zeroed. `singles` are the counts by channel, place and copy, which `fold` adds to.
  MEMBER PairCounts(u16* table, u32* singles, u32 places)
      : table_(table), singles_(singles), places_(places) {}

  /// Each pixel of the run's first half goes with one of the second.
  MEMBER void add(const u32* places) {
    u32 pairs[half * channels];
#pragma omp simd
    for (u64 i = 0; i < half * channels; ++i) {
      pairs[i] = (places[i] * places_) + places[(half * channels) + i];
    }
#pragma GCC unroll 32
    for (u64 pixel = 0; pixel < half; ++pixel) {
      for (u64 channel = 0; channel < active_channels; ++channel) {
        ++row(channel, 0)[(u64{pairs[(pixel * channels) + channel]} * COPIES) + (pixel % COPIES)];
      }
    }
    if (++runs_ == most_runs) {
      fold();
    }
  }

  __attribute__((noinline)) void fold() {
    const u64 length = u64{places_} * COPIES;
    for (u64 channel = 0; channel < active_channels; ++channel) {
      u32* __restrict singles = singles_ + (channel * length);
      for (u64 first = 0; first < places_; ++first) {
        u16* __restrict counts = row(channel, first);
        u32 sum = 0;
#pragma omp simd reduction(+ : sum)
        for (u64 i = 0; i < length; ++i) {
          sum += counts[i];
          singles[i] += counts[i];
          counts[i] = 0;
        }
        singles[first * COPIES] += sum;
      }
    }
    runs_ = 0;
  }

private:
  static constexpr u64 half = run_pixels / 2;
  /// This many runs can be added before a counter could overflow.
  static constexpr u64 most_runs = 0xFFFF / ((half + COPIES - 1) / COPIES);

  [[nodiscard]] MEMBER u16* row(u64 channel, u64 first) const {
    return table_ + (((channel * places_) + first) * places_ * COPIES);
  }

  u16* table_;
  u32* singles_;
  u32 places_;
  u64 runs_ = 0;
};
