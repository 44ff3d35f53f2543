#pragma once

#include "base/launcher.hpp"
#include "results/outputs.hpp"
#include "run/job.hpp"

namespace gbench {

struct Task {
  const Benchmark* benchmark;
  Settings settings;
};

/// A benchmark command or a suite, as understood.
struct Request {
  std::vector<Task> tasks{};
  /// As they were typed.
  Settings settings;
  Mode mode = Mode::measure;
  std::vector<Destination> destinations;
  Report report = Report::all_medians;
  std::int64_t executions = 1;
  bool skip_invalid = false;
  bool skip_failures = false;
  bool keep_samples = false;
  Names command_line;
  /// Only this rank's share of the points is run.
  std::optional<Rank> shard{};
  /// Set by --tune.
  std::optional<double> tuning_seconds{};
  /// The CPU's kernels are compiled on all cores before the first point.
  bool compiles_ahead = false;
  /// For the JSON's context.
  Names warnings{};
  std::function<void(const Row&)> observe = [](const Row&) {};
};

/// Checks every point and output path, then runs the points. Returns the exit code. Whatever it
/// throws, the rows so far have been written.
int run(const Request& request, Machine& machine);

} // namespace gbench
