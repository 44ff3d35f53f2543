#pragma once

#include "backends/gpu/gpu_runtime.hpp"

namespace gbench::hip {

std::unique_ptr<GpuRuntime> make_runtime(int id);

} // namespace gbench::hip
