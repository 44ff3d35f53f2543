#pragma once

// Matrix products through cuBLASLt, which is loaded on first use.

#include "backends/gpu/gpu_runtime.hpp"

namespace gbench::cuda {

/// Throws Unsupported if the library is absent. It needs no GPU.
void require_cublas();

/// Implements Device::plan_product.
std::vector<std::function<void()>> plan_cublas_product(const MatrixProduct& product,
                                                       GpuRuntime& runtime);

} // namespace gbench::cuda
