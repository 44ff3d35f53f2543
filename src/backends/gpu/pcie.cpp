#include "backends/gpu/pcie.hpp"

#include "backends/cuda/nvml.hpp"
#include "base/text.hpp"

#include <cmath>
#include <fstream>

namespace gbench {
namespace {

/// Returns the device's folder, whose parents are the ports and switches above it. The path is
/// empty if there is no such device.
fs::path pci_folder(const std::string& address, const fs::path& root) {
  std::error_code missing;
  return address.empty() ? fs::path()
                         : fs::canonical(root / "sys/bus/pci/devices" / lower(address), missing);
}

/// `which` is current or max. The result is zero where the folder does not say.
PcieLink read_link(const fs::path& folder, const std::string& which) {
  double gigatransfers = 0;
  int lanes = 0;
  std::ifstream(folder / (which + "_link_speed")) >> gigatransfers;
  std::ifstream(folder / (which + "_link_width")) >> lanes;
  // The generations run at 2.5, 5, 8, 16, 32 and 64 GT/s. An absent device reads as 63 or 255
  // lanes.
  return gigatransfers > 2 && lanes > 0 && lanes <= 32
             ? PcieLink{static_cast<int>(std::log2(gigatransfers)), lanes}
             : PcieLink{};
}

/// A link that is unknown sets no limit.
PcieLink slower_of(const PcieLink& one, const PcieLink& other) {
  if (one.lanes == 0 || other.lanes == 0) {
    return one.lanes == 0 ? other : one;
  }
  return {std::min(one.generation, other.generation), std::min(one.lanes, other.lanes)};
}

/// A hypervisor's port carries any rate, and may claim the slowest link that there is.
bool is_virtual_port(const PcieLink& most) {
  return most.generation == 1 && most.lanes == 1;
}

/// Returns the link between the device and the port above it.
PcieHop hop_above(const fs::path& device) {
  const fs::path port = device.parent_path();
  PcieHop hop{device.filename(), read_link(device, "current")};
  if (const PcieLink most = read_link(port, "max"); !is_virtual_port(most)) {
    hop.trained = slower_of(hop.trained, read_link(port, "current"));
    hop.allowed = most.lanes > 0 ? slower_of(read_link(device, "max"), most) : PcieLink{};
  }
  return hop;
}

} // namespace

std::vector<PcieHop> links_to_host(const DeviceInfo& gpu, const fs::path& root) {
  const fs::path folder = pci_folder(gpu.address, root);
  PcieHop own = folder.empty() ? PcieHop{} : hop_above(folder);
  if (const std::optional<PcieHop> reported = cuda::pcie_link_of(gpu)) {
    own = {lower(gpu.address), reported->trained, slower_of(reported->allowed, own.allowed)};
  }
  std::vector<PcieHop> hops{own};
  // Within a switch, no link lies between its upper port and its lower ones.
  for (fs::path upper = folder.parent_path().parent_path(); upper.has_filename();
       upper = upper.parent_path().parent_path()) {
    if (!is_virtual_port(read_link(upper, "max"))) {
      hops.push_back(hop_above(upper));
    }
  }
  std::erase_if(hops, [](const PcieHop& hop) { return hop.trained.lanes == 0; });
  return hops;
}

bool share_switch(const std::string& one, const std::string& other, const fs::path& root) {
  const fs::path first = pci_folder(one, root);
  const fs::path second = pci_folder(other, root);
  fs::path common;
  for (auto a = first.begin(), b = second.begin();
       a != first.end() && b != second.end() && *a == *b; ++a, ++b) {
    common /= *a;
  }
  // A host bridge has no link of its own.
  return !common.empty() && read_link(common, "current").lanes > 0;
}

} // namespace gbench
