#pragma once

// NVIDIA's management library, loaded on first use. It needs no context on a GPU, and nothing here
// changes a setting. Where it is missing, or the GPU is AMD's, each function finds nothing.

#include "backends/gpu/health.hpp"
#include "gbench/device.hpp"

#include <optional>

namespace gbench::cuda {

/// Begins to load it in the background, since that takes as long as several short cases.
void start_nvml();

/// Counts the processes that have a context on the GPU, or on the MIG instance. Their ids are not
/// returned, since they mean nothing in a container.
std::optional<std::size_t> count_compute_processes(const DeviceInfo& gpu);

/// Returns the GPU's own link.
std::optional<PcieHop> pcie_link_of(const DeviceInfo& gpu);

/// Returns an empty function if the GPU has no sensors.
Sensors sensors_of(const DeviceInfo& gpu);

GpuHealth read_health(const DeviceInfo& gpu);

/// Lists the GPUs, except those that this process's cgroup hides.
std::vector<ListedGpu> list_gpus();

} // namespace gbench::cuda
