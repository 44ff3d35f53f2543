#pragma once

// The host's NUMA nodes. Unlike Topology, this sees the nodes whose CPUs the process may not use.

#include "gbench/device.hpp"

namespace gbench {

/// Returns the nodes whose memory or CPUs this process may use, in the order of their numbers.
const std::vector<NumaNode>& numa_nodes();

/// Returns the CPUs of one of those nodes, as a list such as "0-15,32-47".
std::string cpus_of_node(int id);

/// Returns the node with host memory that is nearest to the device at that PCI address. Where the
/// machine does not say, it is the first such node.
int node_nearest_to(const std::string& pci_address);

/// Makes untouched memory lie on that node. Throws PointFailure.
void place_on_node(std::byte* memory, std::size_t bytes, int id);

} // namespace gbench
