#pragma once

// This estimates how much a time has changed between two sets of observations, and how certain that
// is. docs/comparing.md explains the method. All of it works on the logarithms of the times.

#include "analyze/noise/confidence.hpp"
#include "analyze/noise/floor.hpp"
#include "analyze/noise/observations.hpp"

#include <array>

namespace gbench::analyze {

/// This holds a value for each side: first the reference's, then the new one's.
template <class T>
using Both = std::array<T, 2>;

/// The evidence decides the width of an interval.
struct Evidence {
  NoiseFloor floor;
  /// These count the observations that were used on each side.
  Both<double> counts{1, 1};
  /// The sides took turns within each process.
  bool is_paired = false;
  /// This is the standard deviation between processes, if any side has several.
  double scatter = 0;
  /// With one process a side, this is the standard error of the change that the samples show.
  double error_within = 0;

  [[nodiscard]] double degrees_of_freedom() const;
  /// Returns half the width of the interval of the change's logarithm.
  [[nodiscard]] double half_width(const Confidence& confidence) const;
  /// Returns that half width as it would be if the floor were the only noise.
  [[nodiscard]] double floor_half_width(const Confidence& confidence) const;

private:
  /// Returns the change's standard error for a scatter of 1.
  [[nodiscard]] double error_per_scatter() const;
};

struct Change {
  Both<double> times{};
  Evidence evidence;
  /// These processes were left out, because they lie far from the others of their side.
  int disturbed = 0;

  [[nodiscard]] double logarithm() const;
  /// Returns the new time over the reference's, less 1.
  [[nodiscard]] double fraction() const { return (times[1] / times[0]) - 1; }
};

/// Each side needs an observation. Those of the same process are paired.
Change estimate_change(const Both<Observations>& sides, NoiseFloor floor);

} // namespace gbench::analyze
