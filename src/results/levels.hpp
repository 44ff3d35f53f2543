#pragma once

// Finding a device's caches in a sweep over sizes.

#include <string>
#include <vector>

namespace gbench {

struct Plateau {
  double first_bytes;
  double last_bytes;
  double rate;
};

/// `sweep` holds the footprints and their rates, in order. The search starts at the peak rate,
/// because the launches of smaller sizes are too short to show a cache.
std::vector<Plateau> find_plateaus(const std::vector<std::pair<double, double>>& sweep);

inline const std::string memory_level = "memory";

struct SizeResult {
  /// Any figure that is larger where the memory is faster.
  double rate;
  /// The level that the device's own figures put this size in.
  std::string level;
};

struct Level {
  std::string name;
  /// The positions in the curve of the first size, the last, and one whose rate is the median.
  std::size_t first;
  std::size_t last;
  std::size_t typical;
};

/// The sizes must be in order. A level is a plateau, with the name that most of its sizes have. A
/// name that is on no plateau gets a level of its one middle size, and the memory one of the
/// largest.
std::vector<Level> find_levels(const std::vector<SizeResult>& curve);

} // namespace gbench
