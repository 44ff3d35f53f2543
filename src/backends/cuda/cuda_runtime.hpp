#pragma once

#include "backends/gpu/gpu_runtime.hpp"

namespace gbench::cuda {

std::unique_ptr<GpuRuntime> make_runtime(int id);

} // namespace gbench::cuda
