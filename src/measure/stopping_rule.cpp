#include "measure/stopping_rule.hpp"

#include "measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_map>

namespace gbench {
namespace {

/// Appends to a window of the most recent values.
void slide(std::vector<double>& window, double value, std::size_t length) {
  if (window.size() == length) {
    window.erase(window.begin());
  }
  window.push_back(value);
}

/// This rule stops once the median is known to within the noise bound, or as well as the timer can
/// tell.
class Confidence {
public:
  Confidence(double max_noise, double timer_step) : max_noise_(max_noise), step_(timer_step) {}

  bool operator()(std::span<const double> samples) {
    if (samples.size() < next_look_) {
      return settled_;
    }
    // Looking at growing intervals keeps the sorting cheap beside the samples.
    next_look_ = samples.size() + 1 + (samples.size() / 16);
    std::vector<double> sorted(samples.begin(), samples.end());
    std::ranges::sort(sorted);
    settled_ = uncertainty(sorted) <= std::max(max_noise_ * sorted[sorted.size() / 2], step_);
    return settled_;
  }

private:
  /// Returns half the width of the median's interval.
  static double uncertainty(std::span<const double> sorted) {
    const std::span<const double> interval = median_interval(sorted);
    if (interval.empty()) {
      return HUGE_VAL;
    }
    // A GPU notices a kernel's end only every 0.2 µs or so, and times can split evenly between two
    // such levels. A gap that this many samples have left empty is a step that no more will close.
    constexpr std::size_t samples_to_trust_a_gap = 200;
    double gap = 0;
    for (std::size_t i = 1; i < interval.size() && sorted.size() >= samples_to_trust_a_gap; ++i) {
      gap = std::max(gap, interval[i] - interval[i - 1]);
    }
    return (interval.back() - interval.front() - gap) / 2;
  }

  double max_noise_;
  double step_;
  std::size_t next_look_ = 0;
  bool settled_ = false;
};

/// This rule stops once the relative deviation is under the bound, or has itself stopped moving.
class RelativeDeviation {
public:
  explicit RelativeDeviation(double max_noise) : max_noise_(max_noise) {}

  bool operator()(std::span<const double> samples) {
    constexpr std::size_t window = 64;
    constexpr double settled_within = 0.05;
    moments_.add(samples.back());
    if (samples.size() < 2) {
      return false;
    }
    slide(recent_noise_, moments_.noise(), window);
    return moments_.noise() < max_noise_ ||
           (recent_noise_.size() == window && summarize(recent_noise_).noise < settled_within);
  }

private:
  double max_noise_;
  Moments moments_;
  std::vector<double> recent_noise_;
};

/// This rule stops once new samples add no information, which shows as a flat running entropy of
/// the values.
class Entropy {
public:
  Entropy(double max_angle_degrees, double min_r_squared)
      : max_slope_(std::tan(max_angle_degrees * std::numbers::pi / 180)),
        min_r_squared_(min_r_squared) {}

  bool operator()(std::span<const double> samples) {
    constexpr std::size_t window = 299;
    // With c the count of each value, the entropy is log n - (sum of c log c) / n. Values are
    // told apart by the nanosecond, below which a difference is rounding.
    const double count = ++counts_[std::llround(samples.back() * 1e9)];
    weighted_counts_ += count * std::log2(count);
    weighted_counts_ -= count > 1 ? (count - 1) * std::log2(count - 1) : 0;
    const auto total = static_cast<double>(samples.size());
    slide(recent_, counts_.size() == 1 ? 0 : std::log2(total) - (weighted_counts_ / total), window);
    if (recent_.size() < 2) {
      return false;
    }
    const Line line = fit_line(recent_);
    return line.slope <= max_slope_ && line.r_squared >= min_r_squared_;
  }

private:
  double max_slope_;
  double min_r_squared_;
  std::unordered_map<long long, double> counts_;
  double weighted_counts_ = 0;
  std::vector<double> recent_;
};

StoppingRule make_criterion(const Sampling& sampling, const std::function<double()>& timer_step) {
  switch (sampling.criterion) {
  case Criterion::confidence:
    return Confidence(sampling.max_noise, timer_step());
  case Criterion::stdrel:
    return RelativeDeviation(sampling.max_noise);
  case Criterion::entropy:
    return Entropy(sampling.max_angle_degrees, sampling.min_r_squared);
  case Criterion::sample_count:
    return [target = sampling.target_samples](std::span<const double> samples) {
      return std::ssize(samples) >= target;
    };
  case Criterion::rounds:
    break;
  }
  // Rounds count samples that were left out too, so the engine counts them.
  return [](std::span<const double>) { return false; };
}

} // namespace

StoppingRule make_stopping_rule(const Sampling& sampling,
                                const std::function<double()>& timer_step) {
  return [criterion = make_criterion(sampling, timer_step), sampling,
          total = 0.0](std::span<const double> samples) mutable {
    total += samples.back();
    return criterion(samples) && std::ssize(samples) >= sampling.min_samples &&
           total >= sampling.min_time;
  };
}

} // namespace gbench
