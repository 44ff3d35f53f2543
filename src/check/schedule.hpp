#pragma once

#include "check/options.hpp"
#include "run/request.hpp"

namespace gbench::check {

/// Returns the benchmarks of a check, in order and sized to the devices. Those of one group run at
/// the same time. Each device's last task is its launch latency.
std::vector<Task> schedule(const Options& options, const std::vector<Benchmark>& benchmarks,
                           const std::vector<DeviceInfo>& gpus,
                           const std::optional<DeviceInfo>& cpu);

} // namespace gbench::check
