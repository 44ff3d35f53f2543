#pragma once

#include "base/launcher.hpp"
#include "results/outputs.hpp"
#include "run/job.hpp"
#include "run/kept_rows.hpp"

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
  /// Set by --hang-timeout.
  std::optional<double> hang_seconds{};
  /// Set by --resume, if its file has rows.
  std::optional<EarlierRun> resumed{};
  /// The CPU's kernels are compiled on all cores before the first point.
  bool compiles_ahead = false;
  /// For the JSON's context.
  Names warnings{};
  std::function<void(const Row&)> observe = [](const Row&) {};
  /// After the last row, however the run ends.
  std::function<void()> conclude = [] {};
};

} // namespace gbench
