#pragma once

#include "results/outputs.hpp"
#include "run/job.hpp"

namespace gbench {

/// A benchmark command, as understood.
struct Request {
  std::vector<const Benchmark*> benchmarks;
  Settings settings;
  Mode mode = Mode::measure;
  std::vector<Destination> destinations;
  Report report = Report::all_medians;
  std::int64_t executions = 1;
  bool skip_invalid = false;
  bool skip_failures = false;
  bool keep_samples = false;
  Names command_line;
};

/// Checks every point and output path, then runs the points. Returns the exit code. Whatever it
/// throws, the rows so far have been written.
int run(const Request& request, Machine& machine);

} // namespace gbench
