#pragma once

#include "gbench/benchmark.hpp"

namespace gbench::launch {

Benchmark gpu_latency();
Benchmark cpu_latency();
Benchmark gpu_sleep();
Benchmark cpu_sleep();

} // namespace gbench::launch
