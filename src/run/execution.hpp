#pragma once

#include "results/output_files.hpp"
#include "results/row.hpp"
#include "run/compilation.hpp"

#include <functional>

namespace gbench {

/// One point's part in an execution.
struct Assignment {
  const Benchmark& benchmark;
  const CheckedPoint& checked;
  /// Gets one row for each case that is run, with its position in the plan, whatever becomes of it.
  /// A burn gives one for each interval.
  std::function<void(std::size_t position, Row)> finished;
  /// This is called before the row of a case that has ended its worker.
  std::function<void()> worker_lost = [] {};
  /// Gets the reason if freeing the point's data fails. If it is empty, a warning says so.
  std::function<void(const std::string&)> release_failed{};
};

/// A measurement that only serves a search, and so has no batches.
struct Trial {
  /// This has a limit for each case, or is empty. A slower case is dropped after a few samples,
  /// unverified. Its row is skipped, and has a rough time.
  std::vector<double> give_up_above{};
  double timeout = std::numeric_limits<double>::infinity();
};

/// Has workers measure and verify points, and outlives whatever happens to them.
struct Executor {
  Workers& workers;
  Compilation& compilation;
  OutputFiles& files;
  /// The value of --hang-timeout.
  std::optional<double> hang_seconds;
  bool keeps_samples = false;
  /// If it is set, it limits setting up and releasing a GPU's point.
  std::optional<double> gpu_set_up_seconds{};

  /// Sets the points up afresh, and runs the cases at `positions` of their plans. Several points
  /// run each case at the same time. `starting` is called before each position. Throws Error only
  /// if a worker is lost that is part of this process.
  void run(const std::vector<Assignment>& points, const std::vector<std::size_t>& positions,
           const std::function<void(std::size_t position)>& starting,
           const std::optional<Trial>& trial = {}) const;
};

} // namespace gbench
