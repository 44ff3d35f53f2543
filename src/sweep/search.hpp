#pragma once

// The search of --tune. It knows nothing of benchmarks, so recorded results can stand in for them.

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace gbench {

/// An index into each dimension's values, which are in order, so that neighbours are alike.
using Position = std::vector<std::size_t>;

struct Landscape {
  Position sizes;
  /// Whether a position can run at all. This costs next to nothing.
  std::function<bool(const Position&)> is_valid;
  /// Nothing if it failed or was wrong. Above `hopeless` a rough time is enough.
  std::function<std::optional<double>(const Position&, double hopeless)> measure;
  std::function<bool()> has_time;
};

struct Found {
  Position position;
  double time = 0;
  bool is_exhaustive = false;
};

/// Tries all of a small space, and spreads through a large one from the best position so far.
/// `start` has been measured, and took `start.time`, which is infinite if it was not ok.
Found search(const Landscape& landscape, const Found& start, std::uint64_t seed);

} // namespace gbench
