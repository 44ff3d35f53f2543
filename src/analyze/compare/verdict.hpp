#pragma once

#include "analyze/frame.hpp"

namespace gbench::analyze {

/// One side's time, over its repeated executions.
struct Estimate {
  double time = 0;
  /// A fraction; NaN where the file gives none.
  double noise = 0;
};

/// The median time, and the median noise or the times' own range over their median, whichever is
/// larger.
Estimate estimate(const Series& times, const Series& noises, const Rows& rows);

enum class Verdict : std::uint8_t { same, unsure, fast, slow };
inline const Names verdict_names{"SAME", "UNSURE", "FAST", "SLOW"};

inline double change_of(const Estimate& reference, const Estimate& candidate) {
  return (candidate.time / reference.time) - 1;
}

/// `threshold` is a fraction.
Verdict judge(const Estimate& reference, const Estimate& candidate, double threshold);

} // namespace gbench::analyze
