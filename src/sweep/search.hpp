#pragma once

// The search of --tune. It knows nothing of benchmarks, so recorded results can stand in for them.

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace gbench {

/// An index into each dimension's values, which are in order, so that neighbours are alike.
using Position = std::vector<std::size_t>;

struct SearchProblem {
  Position sizes;
  /// Whether a position can run at all. This costs next to nothing.
  std::function<bool(const Position&)> is_valid;
  /// Returns the time, or nothing if the position failed or was wrong. Above `give_up_above` a
  /// rough time is enough.
  std::function<std::optional<double>(const Position&, double give_up_above)> measure;
  std::function<bool()> has_time;

  /// Begins to compile for a position that will be measured. Returns false if it has to be waited
  /// for.
  std::function<bool(const Position&)> prepare = [](const Position&) { return true; };
  /// Waits until one of the positions is ready, and gives its place in the list.
  std::function<std::size_t(const std::vector<Position>&)> await_one = [](const auto&) {
    return 0;
  };
  /// How many positions may be prepared and not yet measured.
  std::size_t most_prepared = 1;
  /// Without this, positions are prepared in groups, and all of a group is measured before the
  /// next.
  bool prepares_while_measuring = false;
};

struct Found {
  Position position;
  double time = 0;
  bool is_exhaustive = false;
};

/// Tries all of a small space, and spreads through a large one from the best position so far.
/// `start` has been measured, and took `start.time`, which is infinite if it was not ok.
Found search(const SearchProblem& problem, const Found& start, std::uint64_t seed);

} // namespace gbench
