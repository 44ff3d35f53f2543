#pragma once

// This code runs in a worker, and turns one case into its results.

#include "backends/backend.hpp"
#include "results/row.hpp"
#include "run/workers/messages.hpp"

namespace gbench {

/// The callbacks through which a running measurement reports to the parent.
struct ParentCallbacks {
  /// This is called before each launch or batch, timed or not.
  std::function<void()> note_progress;
  /// Returns when all devices have arrived. Until then it calls its argument again and again, if
  /// that is not empty.
  std::function<void(const std::function<void()>& meanwhile)> wait_at_barrier;
  /// Passes on a burn's row while the burn goes on.
  std::function<void(const Row&)> report_interval;
};

struct MeasuredCase {
  Row row;
  /// The warnings that come from the case itself, and not from the machine.
  Warnings warnings;
};

/// Samples and verifies the case. The row has only its status and results. Throws PointFailure.
MeasuredCase measure_case(const Benchmark& benchmark, const PlannedCase& planned, const Case& work,
                          const DeviceInfo& device, OpenDevice& open, const order::Measure& order,
                          const ParentCallbacks& parent);

} // namespace gbench
