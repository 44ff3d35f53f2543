#pragma once

#include "results/row.hpp"
#include "run/job.hpp"
#include "run/watchdog.hpp"

#include <functional>

namespace gbench {

struct TuningObserver {
  /// With the share of the time that is used.
  std::function<void(double, const std::string&)> trying;
  std::function<void(Row)> finished;
  /// If the device is lost, with the first execution that has no rows.
  std::function<void(std::int64_t)> ending;
  Watchdog& watchdog;
};

/// The columns that --tune adds to a schema.
void add_tuning_columns(Schema& schema);

/// Searches for about `seconds`, and then measures the default and the winner in turn, `executions`
/// times. Their rows go to the observer, as do those of a trial that was wrong. Returns the gain
/// and the command that reproduces it, in words.
std::string tune_point(const Job& job, std::uint64_t index, const CheckedPoint& defaults,
                       double seconds, std::int64_t executions, const TuningObserver& observer);

} // namespace gbench
