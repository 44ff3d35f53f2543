#pragma once

#include "gbench/benchmark.hpp"

#include <span>
#include <vector>

namespace gbench {

/// There must be at least one sample.
Summary summarize(std::vector<double> samples);

/// Returns the samples within the median's 95% interval, by order statistics, which assume no
/// distribution. The result is empty for fewer than eight samples.
std::span<const double> median_interval(std::span<const double> sorted);

/// Mean and deviation, updated a sample at a time by Welford's method.
class Moments {
public:
  void add(double sample);
  [[nodiscard]] double mean() const { return mean_; }
  /// Returns the standard deviation over the mean, or NaN for fewer than two samples.
  [[nodiscard]] double noise() const;

private:
  double count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

struct Line {
  double slope = 0;
  /// This is 1 if the values are all equal.
  double r_squared = 0;
};

/// Returns the least-squares line through (0, values[0]), (1, values[1]), ...
Line fit_line(std::span<const double> values);

} // namespace gbench
