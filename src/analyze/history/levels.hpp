#pragma once

// Where a series of times steps from one level to another.

#include "analyze/noise/change.hpp"

namespace gbench::analyze {

struct Step {
  /// The position of the first time at the new level.
  std::size_t first = 0;
  Change change;
  bool is_latest = false;
};

/// What a step must meet.
struct StepRules {
  const Confidence& confidence;
  /// A fraction.
  double threshold = 0;
  /// The fewest runs in a level between two others, and in the first or the latest one.
  std::size_t inner_runs = 3;
  std::size_t outer_runs = 2;
};

/// The times are in the order of their runs.
std::vector<Step> find_steps(const std::vector<double>& times, NoiseFloor floor,
                             const StepRules& rules);

/// The change of the last time alone against the level before it, if that would be a step.
std::optional<Change> unconfirmed_step(const std::vector<double>& times,
                                       const std::vector<Step>& steps, NoiseFloor floor,
                                       const StepRules& rules);

/// The times that lie far from both of their neighbours, and so were disturbed.
std::size_t count_spikes(const std::vector<double>& times, double threshold);

} // namespace gbench::analyze
