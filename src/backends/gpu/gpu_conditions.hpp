#pragma once

#include "backends/warning.hpp"
#include "gbench/device.hpp"

namespace gbench {

/// Makes the first gpu_warnings for that back end quicker, if other work comes between the two.
void prepare_gpu_warnings(const std::string& backend);

/// Returns what disturbs the GPU's times at this moment. `own_contexts` is the number of gbench's
/// workers that have a context on it. The free memory in `gpu` is that from before the first point.
Warnings gpu_warnings(const DeviceInfo& gpu, std::size_t own_contexts = 1);

/// Whether the GPU is integrated, and has no memory of its own.
bool shares_host_memory(const DeviceInfo& gpu);

} // namespace gbench
