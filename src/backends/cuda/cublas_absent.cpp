// This file replaces cublas.cpp if the toolkit has no cublasLt.h.

#include "backends/cuda/cublas.hpp"

namespace gbench::cuda {

void require_cublas() {
  throw Unsupported(nullptr, "gemm needs cuBLASLt, and this gbench was built without cublasLt.h; "
                             "install cuBLAS and build it again");
}

std::vector<std::function<void()>> plan_cublas_product(const MatrixProduct& /*product*/,
                                                       GpuRuntime& /*runtime*/) {
  require_cublas();
  return {};
}

} // namespace gbench::cuda
