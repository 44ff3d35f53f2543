#pragma once

#include "run/execution.hpp"

#include <functional>

namespace gbench {

struct TuningObserver {
  /// This gets the share of the time that is used, and a description of the trial.
  std::function<void(double, const std::string&)> trying;
  std::function<void(Row)> finished;
};

/// Adds the columns of --tune to a schema.
void add_tuning_columns(Schema& schema);

/// Searches for about `seconds`, and then measures the default and the winner in turn, in each of
/// `executions` processes. Their rows go to the observer, as do those of a trial that was wrong or
/// ended its worker. Returns the gain and the command that reproduces it, in words.
std::string tune_point(const Job& job, std::uint64_t index, const CheckedPoint& defaults,
                       double seconds, std::int64_t executions, const Executor& executor,
                       const TuningObserver& observer);

} // namespace gbench
