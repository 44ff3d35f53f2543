#pragma once

#include "gbench/benchmark.hpp"

namespace gbench::unstructured {

std::vector<Benchmark> cpu_benchmarks();

} // namespace gbench::unstructured
