#pragma once

// What spoils a measurement and can be seen before it starts. Each warning names its remedy.

#include "base/files.hpp"
#include "gbench/device.hpp"

namespace gbench::suite {

/// `system` is where /sys is.
Names cpu_warnings(std::int64_t threads, const fs::path& system = "/sys");

/// Of a GPU whose free memory is known.
Names gpu_warnings(const DeviceInfo& gpu);

} // namespace gbench::suite
