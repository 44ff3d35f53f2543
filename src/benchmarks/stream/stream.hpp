#pragma once

#include "gbench/benchmark.hpp"

namespace gbench::stream {

Benchmark cpu_original();
Benchmark cpu_native();
Benchmark gpu_native();
Benchmark gpu_vendor();

} // namespace gbench::stream
