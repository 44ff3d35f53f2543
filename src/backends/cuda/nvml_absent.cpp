// This file is used in a build without the CUDA Toolkit.

#include "backends/cuda/nvml.hpp"

namespace gbench::cuda {

void start_nvml() {}

std::optional<std::size_t> count_compute_processes(const DeviceInfo& /*gpu*/) {
  return std::nullopt;
}

std::optional<PcieHop> pcie_link_of(const DeviceInfo& /*gpu*/) {
  return std::nullopt;
}

Sensors sensors_of(const DeviceInfo& /*gpu*/) {
  return {};
}

GpuHealth read_health(const DeviceInfo& /*gpu*/) {
  return {};
}

std::vector<ListedGpu> list_gpus() {
  return {};
}

} // namespace gbench::cuda
