#pragma once

#include "gbench/benchmark.hpp"

#include <cstdint>
#include <limits>

namespace gbench {

enum class Criterion : std::uint8_t { confidence, stdrel, entropy, sample_count, rounds };

/// How a case is sampled. Times are seconds, and noise and thresholds are fractions.
struct Sampling {
  Criterion criterion = Criterion::confidence;
  std::int64_t min_samples = 0;
  double max_noise = 0;
  double min_time = 0;
  double max_angle_degrees = 0;
  double min_r_squared = 0;
  std::int64_t target_samples = 0;
  /// Criterion::rounds times this many launches, and discards the first `dropped_rounds`.
  std::int64_t rounds = 0;
  std::int64_t dropped_rounds = 0;
  double timeout = std::numeric_limits<double>::infinity();
  std::int64_t dry_runs = 0;
  double skip_time = 0;
  /// Sampling stops early if the first few samples all take longer than this.
  double give_up_above = std::numeric_limits<double>::infinity();
  double throttle_threshold = 0;
  double recovery_delay = 0;
  bool cold = false;
  bool gated = false;
  bool batches = false;
  /// This is set for work whose launches might fill the GPU's queue behind the gate.
  bool batches_skip_gate = false;

  [[nodiscard]] bool gates_batches() const { return gated && !batches_skip_gate; }
};

namespace options {
extern const Flag profile;
} // namespace options

const Parameters& measuring_parameters();

/// Gives each measuring option that acts at this point its default, and refuses one that is set
/// but could not act.
void choose_measuring_options(Point& point, const SamplingDefaults& defaults,
                              const DeviceInfo& device);

/// Returns the measuring options that are accepted at this point but change nothing. The point's
/// options must have been chosen.
std::vector<IdleOption> idle_measuring_options(const Point& point, const DeviceInfo& device);

/// The point's options must have been chosen.
Sampling sampling_of(const Point& point);

} // namespace gbench
