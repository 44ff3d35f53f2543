#pragma once

#include "gbench/errors.hpp"
#include "results/row.hpp"
#include "run/job.hpp"
#include "run/watchdog.hpp"

#include <functional>
#include <span>

namespace gbench {

/// The reason of the rows that a lost device leaves.
inline const std::string not_run = "not run, since another kernel of its point ended the sweep";

struct Observer {
  /// Before each case, with its position in the plan.
  std::function<void(std::size_t)> starting;
  std::function<void(Row)> finished;
  /// After the rows, if the device is lost and the sweep ends.
  std::function<void()> ending = [] {};
};

/// A measurement that only serves a search, and so has no batches.
struct Trial {
  /// For each case, or none. One that is slower is dropped after a few samples, unverified: its row
  /// is skipped, and has a rough time.
  std::vector<double> hopeless{};
  double timeout = std::numeric_limits<double>::infinity();
};

/// Sets a point up afresh, then measures and verifies the plan's cases at `positions`. Gives one
/// row for each, whatever becomes of it. If nothing more can run in this process, it then throws
/// Error, or the watchdog ends the run.
void execute_point(const Benchmark& benchmark, const CheckedPoint& checked,
                   std::span<const std::size_t> positions, Watchdog& watchdog,
                   const Observer& observer, const std::optional<Trial>& trial = {});

} // namespace gbench
