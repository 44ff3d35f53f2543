#include "measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace gbench {

Summary summarize(std::vector<double> samples) {
  std::ranges::sort(samples);
  Moments moments;
  for (const double sample : samples) {
    moments.add(sample);
  }
  const std::size_t count = samples.size();
  const std::span<const double> inner = median_interval(samples);
  const std::span<const double> interval = inner.empty() ? samples : inner;
  return {.best = samples.front(),
          .median = std::midpoint(samples[(count - 1) / 2], samples[count / 2]),
          .median_low = count > 1 ? interval.front() : NAN,
          .median_high = count > 1 ? interval.back() : NAN,
          .mean = moments.mean(),
          .p99 = samples[((count * 99) + 99) / 100 - 1],
          .worst = samples.back(),
          .noise = moments.noise(),
          .count = static_cast<std::int64_t>(count)};
}

std::span<const double> median_interval(std::span<const double> sorted) {
  // The number of samples below the median is binomial, with deviation sqrt(n) / 2.
  constexpr double deviations = 1.96;
  const auto count = static_cast<double>(sorted.size());
  const double rank = std::floor((count + 1 - deviations * std::sqrt(count)) / 2);
  if (rank < 1) {
    return {};
  }
  const auto outside = static_cast<std::size_t>(rank) - 1;
  return sorted.subspan(outside, sorted.size() - (2 * outside));
}

void Moments::add(double sample) {
  const double offset = sample - mean_;
  count_ += 1;
  mean_ += offset / count_;
  squares_ += offset * (sample - mean_);
}

double Moments::noise() const {
  return count_ < 2 ? std::numeric_limits<double>::quiet_NaN()
                    : std::sqrt(squares_ / (count_ - 1)) / mean_;
}

Line fit_line(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double xx = 0;
  double xy = 0;
  double yy = 0;
  double x = -(count - 1) / 2;
  for (const double value : values) {
    xx += x * x;
    xy += x * (value - mean);
    yy += (value - mean) * (value - mean);
    x += 1;
  }
  return {.slope = xy / xx, .r_squared = yy == 0 ? 1 : xy * xy / (xx * yy)};
}

} // namespace gbench
