#pragma once

#include "gbench/benchmark.hpp"

namespace gbench::stencils {

using Benchmarks = std::vector<Benchmark>;

/// The basic stencils and on-the-fly diffusion, which differ only in their arithmetic.
Benchmarks gpu_loops();
Benchmarks gpu_diffusion();
Benchmarks gpu_advection();

Benchmarks cpu_loops();
Benchmarks cpu_diffusion();
Benchmarks cpu_advection();
Benchmarks cpu_blocked();

Benchmarks python_stencils();

} // namespace gbench::stencils
