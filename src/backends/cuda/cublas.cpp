#include "backends/cuda/cublas.hpp"

#include "backends/cuda/toolkits.hpp"

#include <cublasLt.h>

#include <array>
#include <map>
#include <span>

#define CUBLAS_FUNCTION(function) GBENCH_SYMBOL(cublas(), function)
#define CUBLAS_CALL(function, ...) check_cublas(CUBLAS_FUNCTION(function)(__VA_ARGS__), #function)

namespace gbench::cuda {
namespace {

const SharedLibrary& cublas() {
  static const SharedLibrary library = load_toolkit_library("libcublasLt");
  return library;
}

void check_cublas(cublasStatus_t status, const char* call) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw PointFailure("{}: {}", call, CUBLAS_FUNCTION(cublasLtGetStatusString)(status));
  }
}

struct ProductTypes {
  cudaDataType operand;
  cudaDataType result;
  cublasComputeType_t compute;
  cudaDataType scale;
};

const ProductTypes& types_of(const std::string& name) {
  static const std::map<std::string, ProductTypes> types{
      {"float64", {CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F, CUDA_R_64F}},
      {"float32", {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F, CUDA_R_32F}},
      {"tf32", {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F}},
      {"float16", {CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F, CUDA_R_32F}},
      {"bfloat16", {CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F, CUDA_R_32F}},
      {"float8", {CUDA_R_8F_E4M3, CUDA_R_16BF, CUBLAS_COMPUTE_32F, CUDA_R_32F}},
      {"int8", {CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, CUDA_R_32I}}};
  return types.at(name);
}

const void* one_of(cudaDataType type) {
  static constexpr double wide = 1;
  static constexpr float narrow = 1;
  static constexpr std::int32_t whole = 1;
  if (type == CUDA_R_64F) {
    return &wide;
  }
  return type == CUDA_R_32F ? static_cast<const void*>(&narrow) : &whole;
}

using MatrixLayout = std::shared_ptr<std::remove_pointer_t<cublasLtMatrixLayout_t>>;

MatrixLayout column_major(cudaDataType type, std::uint64_t rows, std::uint64_t columns) {
  cublasLtMatrixLayout_t layout = nullptr;
  CUBLAS_CALL(cublasLtMatrixLayoutCreate, &layout, type, rows, columns,
              static_cast<std::int64_t>(rows));
  return {layout, CUBLAS_FUNCTION(cublasLtMatrixLayoutDestroy)};
}

/// cuBLASLt stores matrices column by column, so it is asked for the transpose: D' = B' A'.
class CublasProduct {
public:
  CublasProduct(const MatrixProduct& product, GpuRuntime& runtime)
      : product_(product), types_(types_of(product.type)),
        stream_(static_cast<cudaStream_t>(runtime.stream())),
        workspace_(runtime.allocate(workspace_bytes)),
        b_(product.is_b_transposed ? column_major(types_.operand, product.k, product.n)
                                   : column_major(types_.operand, product.n, product.k)),
        a_(column_major(types_.operand, product.k, product.m)),
        d_(column_major(types_.result, product.n, product.m)) {
    cublasLtHandle_t handle = nullptr;
    CUBLAS_CALL(cublasLtCreate, &handle);
    handle_.reset(handle, CUBLAS_FUNCTION(cublasLtDestroy));
    cublasLtMatmulDesc_t operation = nullptr;
    CUBLAS_CALL(cublasLtMatmulDescCreate, &operation, types_.compute, types_.scale);
    operation_.reset(operation, CUBLAS_FUNCTION(cublasLtMatmulDescDestroy));
    const cublasOperation_t first = product.is_b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    CUBLAS_CALL(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_TRANSA, &first,
                sizeof first);
  }

  [[nodiscard]] std::vector<cublasLtMatmulAlgo_t> algorithms() const {
    cublasLtMatmulPreference_t preference = nullptr;
    CUBLAS_CALL(cublasLtMatmulPreferenceCreate, &preference);
    const std::shared_ptr<void> owner(preference, CUBLAS_FUNCTION(cublasLtMatmulPreferenceDestroy));
    CUBLAS_CALL(cublasLtMatmulPreferenceSetAttribute, preference,
                CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes, sizeof workspace_bytes);
    // Partial sums that are rounded to the result's type would be less exact than is allowed.
    const std::uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    CUBLAS_CALL(cublasLtMatmulPreferenceSetAttribute, preference,
                CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &reductions, sizeof reductions);
    std::array<cublasLtMatmulHeuristicResult_t, 8> found{};
    int count = 0;
    const cublasStatus_t status = CUBLAS_FUNCTION(cublasLtMatmulAlgoGetHeuristic)(
        handle_.get(), operation_.get(), b_.get(), a_.get(), d_.get(), d_.get(), preference,
        static_cast<int>(found.size()), found.data(), &count);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED || (status == CUBLAS_STATUS_SUCCESS && count == 0)) {
      throw PointFailure("cuBLASLt has no kernel for {} at this shape; try multiples of 16",
                         product_.type);
    }
    check_cublas(status, "cublasLtMatmulAlgoGetHeuristic");
    std::vector<cublasLtMatmulAlgo_t> algorithms;
    for (const auto& result : std::span(found).first(static_cast<std::size_t>(count))) {
      algorithms.push_back(result.algo);
    }
    return algorithms;
  }

  void queue(const cublasLtMatmulAlgo_t& algorithm) const {
    // These bits are zero in every type.
    const double zero = 0;
    CUBLAS_CALL(cublasLtMatmul, handle_.get(), operation_.get(), one_of(types_.scale), product_.b,
                b_.get(), product_.a, a_.get(), &zero, product_.d, d_.get(), product_.d, d_.get(),
                &algorithm, workspace_.get(), workspace_bytes, stream_);
  }

private:
  /// NVIDIA recommends this size for Hopper and later.
  static constexpr std::uint64_t workspace_bytes = std::uint64_t{32} << 20U;

  MatrixProduct product_;
  const ProductTypes& types_;
  cudaStream_t stream_;
  Buffer workspace_;
  MatrixLayout b_;
  MatrixLayout a_;
  MatrixLayout d_;
  std::shared_ptr<cublasLtContext> handle_;
  std::shared_ptr<std::remove_pointer_t<cublasLtMatmulDesc_t>> operation_;
};

} // namespace

void require_cublas() {
  try {
    cublas();
  } catch (const PointFailure& error) {
    throw Unsupported(nullptr, fmt::format("gemm needs cuBLASLt: {}", error.what()));
  }
}

std::vector<std::function<void()>> plan_cublas_product(const MatrixProduct& product,
                                                       GpuRuntime& runtime) {
  const auto plan = std::make_shared<const CublasProduct>(product, runtime);
  std::vector<std::function<void()>> kernels;
  for (const cublasLtMatmulAlgo_t& algorithm : plan->algorithms()) {
    kernels.emplace_back([plan, algorithm] { plan->queue(algorithm); });
  }
  return kernels;
}

} // namespace gbench::cuda
