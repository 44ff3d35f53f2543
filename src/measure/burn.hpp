#pragma once

// Runs a sustained case, and sums up each interval.

#include "measure/engine.hpp"

namespace gbench {

struct BurnInterval {
  /// Seconds from the first launch to the interval's end.
  double elapsed = 0;
  /// The statistics of the interval's launches, of which there is at least one.
  Measurement measurement;
  Faults faults;
  bool is_last = false;
};

struct BurnObserver {
  std::function<void()> note_progress;
  /// This is called after the interval's last launch. The interval's checks are still to come, and
  /// may take long.
  std::function<void(double launch_seconds)> launches_ended;
  std::function<void(BurnInterval)> finished;
};

/// Launches one after the other until `duration` is over. An interval ends with the first launch
/// that reaches a multiple of `interval`.
void run_burn(const Case& work, Stopwatch& stopwatch, double duration, double interval,
              const BurnObserver& observer);

} // namespace gbench
