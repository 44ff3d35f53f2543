#pragma once

#include "gbench/benchmark.hpp"
#include "measure/sampling.hpp"
#include "measure/stopwatch.hpp"
#include "measure/verification.hpp"

#include <optional>
#include <string>
#include <vector>

namespace gbench {

inline const std::string stop_when_far_behind = "hopeless";

struct Measurement {
  /// Single launches by the device's timer, in the order taken.
  std::vector<double> samples;
  Summary device;
  Summary host;
  /// The median count of --perf-counter.
  std::optional<double> events;
  /// The statistics of the batches, per launch.
  std::optional<Summary> batch;
  std::int64_t batch_launches = 0;
  std::int64_t throttled_samples = 0;
  /// Samples that were zero or negative, or outlasted the gate.
  std::int64_t invalid_samples = 0;
  /// The device never recovered, so these are the throttled samples.
  bool throttled = false;
  /// The reason is converged, count, timeout, or stop_when_far_behind.
  std::string stop_reason;
};

/// Warms up, takes single samples until the stopping rule is met, then times batches. Gives nothing
/// if a launch takes less than the skip time. Throws PointFailure if no sample is usable, and
/// WrongResult at the first launch that fails its check.
std::optional<Measurement> measure(
    const Case& work, const Sampling& sampling, Stopwatch& stopwatch, Verification& verification,
    const std::function<void()>& before_first_sample = [] {});

} // namespace gbench
