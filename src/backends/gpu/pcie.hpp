#pragma once

// These functions follow the PCIe path from a GPU to the CPU. Both functions read /sys below
// `root`.

#include "base/files.hpp"
#include "gbench/device.hpp"

namespace gbench {

/// Returns the links as they are trained now, starting with the GPU's own. A card may have a bridge
/// of its own, behind which its GPU always sees a fast link. A virtual machine often shows only the
/// first.
std::vector<PcieHop> links_to_host(const DeviceInfo& gpu, const fs::path& root = "/");

/// Whether copies between the two PCI addresses can stay within a PCIe switch.
bool share_switch(const std::string& one, const std::string& other, const fs::path& root = "/");

} // namespace gbench
