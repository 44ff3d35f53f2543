#pragma once

// The order of the points in each of several executions.

#include "gbench/benchmark.hpp"

namespace gbench {

/// Returns a key that is equal for the variants of one problem. They have the same kernels and
/// problem options on the same device, whatever the implementation and its tuning.
std::uint64_t problem_key(const Benchmark& benchmark, const Point& typed);

/// Returns the positions of `problems`, for an execution after the first. The problems are
/// shuffled, so that a drift favours none. The variants of each stay together, and take turns to be
/// first.
std::vector<std::size_t> execution_order(const std::vector<std::uint64_t>& problems,
                                         std::int64_t execution, std::uint64_t seed);

} // namespace gbench
