#pragma once

#include "gbench/benchmark.hpp"

namespace gbench::histogram {

enum class Kind : std::uint8_t { even, range, multi_even, multi_range };

Benchmark gpu_native(Kind kind);
Benchmark gpu_vendor(Kind kind);
Benchmark cpu_native(Kind kind);

} // namespace gbench::histogram
