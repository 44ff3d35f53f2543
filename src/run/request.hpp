#pragma once

#include "base/launcher.hpp"
#include "results/outputs.hpp"
#include "run/job.hpp"
#include "run/kept_rows.hpp"

namespace gbench {

struct Task {
  const Benchmark* benchmark;
  Settings settings;
  /// A suite has a task for each device. With --together, those that share this number run at once.
  std::optional<std::size_t> group{};
  /// Burns that one command runs in turn divide --duration among them.
  double share_of_duration = 1;
};

/// A benchmark command or a suite, as understood.
struct Request {
  std::vector<Task> tasks{};
  /// The settings as they were typed.
  Settings settings;
  Mode mode = Mode::measure;
  std::vector<Destination> destinations;
  /// The size that each of their files had when the command started.
  std::map<fs::path, std::uintmax_t> earlier_bytes{};
  Report report = Report::all_medians;
  std::int64_t executions = 1;
  bool skip_invalid = false;
  /// This is set for a suite and for a path that ends in `all`, where the user has not named each
  /// point.
  bool skip_unsupported = false;
  bool skip_failures = false;
  /// Whether stderr tells of each row that is not ok.
  bool reports_statuses = true;
  bool keep_samples = false;
  bool together = false;
  Names command_line;
  /// The columns of --tag, and their values.
  Results tags{};
  /// Only this rank's share of the points is run.
  std::optional<Rank> shard{};
  /// The value of --tune.
  std::optional<double> tuning_seconds{};
  /// The value of --hang-timeout.
  std::optional<double> hang_seconds{};
  /// --resume sets this if its file has rows.
  std::optional<EarlierRun> resumed{};
  /// These warnings go into the JSON's context.
  Names warnings{};
  /// If set, it gets a copy of every row, for a summary at the end.
  Spool* copy_of_rows = nullptr;
};

} // namespace gbench
