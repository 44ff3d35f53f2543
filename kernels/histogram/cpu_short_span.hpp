#pragma once

// Constant: EXACT_IN_FLOAT, whether the span times one more than the bins is at most 2^21.

#include "histogram/binning.hpp"

/// Finds up to 2^20 even bins over up to 2^30 integers, in 32-bit lanes alone. Binning's 64-bit
/// products cost a vector unit more shuffles than arithmetic.
class ShortSpan {
public:
  MEMBER explicit ShortSpan(const HistogramArguments& arguments)
      : first_(static_cast<Offset>(static_cast<Sample>(arguments.first))),
        span_(static_cast<u32>(static_cast<Offset>(static_cast<Sample>(arguments.last)) - first_) +
              1),
        bins_(arguments.bins), scale_(static_cast<f32>((1 - 0x1p-21) * bins_ / span_)),
        nearest_scale_(static_cast<f32>(static_cast<f64>(bins_) / span_)),
        half_step_(static_cast<f32>(0.5 / span_)) {}

  /// A sample outside the bins gives the number of bins.
  [[nodiscard]] MEMBER u32 bin(Sample x) const {
    const Offset distance = static_cast<Offset>(x) - first_;
    const auto offset = static_cast<u32>(distance < span_ ? distance : span_);
    if constexpr (EXACT_IN_FLOAT) {
      // Half a step above the quotient is so far from any integer that no rounding crosses one.
      return static_cast<u32>(static_cast<i32>(
          (static_cast<f32>(static_cast<i32>(offset)) * nearest_scale_) + half_step_));
    }
    // The scale is low by more than three roundings can add. So the estimate is right or one too
    // low, and the exact remainder says which.
    const auto estimate =
        static_cast<u32>(static_cast<i32>(static_cast<f32>(static_cast<i32>(offset)) * scale_));
    const auto remainder = static_cast<i32>((offset * bins_) - (estimate * span_));
    return estimate + (remainder >= static_cast<i32>(span_) ? 1 : 0);
  }

private:
  Offset first_;
  u32 span_;
  u32 bins_;
  f32 scale_;
  f32 nearest_scale_;
  f32 half_step_;
};
