#pragma once

#include "emulator/interface.hpp"
#include "gbench/device.hpp"

#include <functional>
#include <span>

namespace gbench::test {

struct Schedule {
  unsigned warp_size = 32;
  /// Runs blocks, warps and lanes from the last to the first. A race may show in one order only.
  bool reversed = false;
};

/// Runs `kernel` once for each thread of the grid, each on a fibre, with `current` describing the
/// one that is running. A warp runs as far as it can before the next starts, so that a missing
/// barrier shows. Throws PointFailure if the lanes of a warp wait at different places.
void run_grid(const Shape& shape, const Schedule& schedule, EmulatedThread& current,
              std::span<std::byte> shared_memory, const std::function<void()>& kernel);

} // namespace gbench::test
