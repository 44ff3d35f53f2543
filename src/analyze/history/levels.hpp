#pragma once

// These functions find where a series of times steps from one level to another.

#include "analyze/noise/change.hpp"

namespace gbench::analyze {

struct Step {
  /// This is the position of the first time at the new level.
  std::size_t first = 0;
  Change change;
  bool is_latest = false;
};

/// A change counts as a step only if it meets these rules.
struct StepRules {
  const Confidence& confidence;
  /// The threshold is a fraction.
  double threshold = 0;
  /// These are the fewest runs in a level between two others, and in the first or the latest one.
  std::size_t inner_runs = 3;
  std::size_t outer_runs = 2;
};

/// The times are in the order of their runs.
std::vector<Step> find_steps(const std::vector<double>& times, NoiseFloor floor,
                             const StepRules& rules);

/// Returns the change of the last time against the level before it, if that would be a step.
std::optional<Change> unconfirmed_step(const std::vector<double>& times,
                                       const std::vector<Step>& steps, NoiseFloor floor,
                                       const StepRules& rules);

/// Counts the times that lie far from both of their neighbours, and so were disturbed.
std::size_t count_spikes(const std::vector<double>& times, double threshold);

} // namespace gbench::analyze
