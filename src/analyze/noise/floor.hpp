#pragma once

// The floor is the noise between processes, which the samples within one process do not show.
// docs/comparing.md states these figures, and `scripts/bench gpu-verdicts cpu-verdicts` checks
// them.

#include "analyze/frame.hpp"

namespace gbench::analyze {

struct NoiseFloor {
  /// This is the standard deviation of the time's logarithm, from process to process.
  double deviation = 0;
  /// A GPU's own timer has about that noise on every machine. The host's clock may have far less,
  /// on a quiet machine, but it also drifts.
  bool is_host_timed = true;
  /// A host whose samples are noisy is shared, and drifts at least this far, however well a few
  /// processes in a row agree.
  double least_drift = 0;
};

/// Finds the floor of a standardized frame's rows, from how they were timed.
class NoiseFloors {
public:
  explicit NoiseFloors(const Frame& frame);

  /// Returns the floor of one case, which takes about `time`. The noisier of its first and last row
  /// decides.
  [[nodiscard]] NoiseFloor of(const Rows& rows, double time) const;

private:
  enum class Timing : std::uint8_t { host, gated_events, ungated_events };

  [[nodiscard]] NoiseFloor of_row(RowIndex row, double time) const;

  std::vector<Timing> timings_;
  const Series& loads_;
  const Series& noises_;
};

} // namespace gbench::analyze
