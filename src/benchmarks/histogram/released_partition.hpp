#pragma once

// Launches the first release's histogram/gpu_partition.cu, for a --kernel-dir that still has it.

#include "benchmarks/histogram/gpu_partition.hpp"

namespace gbench::histogram {

bool has_released_partition(const Point& point);

/// `is_cached` says that the private counts are a cache. The point's table must be chosen first.
void choose_released_partition(Point& point, const Problem& problem, const DeviceInfo& device,
                               bool is_cached);

Partition released_partition(const Point& point);

} // namespace gbench::histogram
