#pragma once

#include "gbench/errors.hpp"
#include "results/row.hpp"
#include "run/job.hpp"

#include <functional>

namespace gbench {

/// The device has faulted, and nothing more can run in this process.
struct DeviceLost : Error {
  using Error::Error;
};

struct Observer {
  /// Before each case, with its position in the plan.
  std::function<void(std::size_t)> starting;
  std::function<void(Row)> finished;
};

/// A measurement that only serves a search, and so has no batches.
struct Trial {
  /// For each case, or none. One that is slower is dropped after a few samples, unverified: its row
  /// is skipped, and has a rough time.
  std::vector<double> hopeless{};
  double timeout = std::numeric_limits<double>::infinity();
};

/// Sets a point up afresh, then measures and verifies each of its cases. Gives one row for every
/// case, whatever becomes of it. Throws DeviceLost, after the rows.
void execute_point(const Benchmark& benchmark, const CheckedPoint& checked,
                   const Observer& observer, const std::optional<Trial>& trial = {});

} // namespace gbench
