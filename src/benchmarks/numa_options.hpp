#pragma once

// These functions implement --cpu-node and --memory-node.

#include "gbench/benchmark.hpp"

namespace gbench {

/// These give the word `all` its meaning: the nodes that have allowed CPUs, or host memory.
DeviceRange cpu_node_range();
DeviceRange memory_node_range();

/// Throws InvalidPoint for a node that is not among those, or that cannot hold `bytes`. `size` is
/// the option that decides on the bytes.
void check_numa_nodes(const Point& point, const DeviceInfo& device, const Parameter& size,
                      std::uint64_t bytes);

} // namespace gbench
