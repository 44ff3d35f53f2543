#pragma once

#include "benchmarks/compute/problem.hpp"
#include "benchmarks/verification.hpp"
#include "compute/gemm_arguments.hpp"

namespace gbench::compute {

/// The matrices of `compute gemm`, and the host's side of kernels/compute/gemm_verifier.cpp.
class GemmData : public UnwarmedVerifier {
public:
  static Program program();
  /// The result is a double, so that it does not overflow.
  static double memory_bytes(const NumberType& type, const Tuple& shape);

  GemmData(const Point& point, const Tuple& shape, Device& device);

  [[nodiscard]] const MatrixProduct& product() const { return product_; }
  /// Returns the traffic of a product, which counts each matrix once.
  [[nodiscard]] std::uint64_t bytes() const;

  void prepare(const Preparation& preparation) override;
  void launch_leaving_work(const std::function<void()>& launch) override;
  Mismatch check_results(std::int64_t launches) override;
  Mismatch check_inputs() override;

private:
  void* allocate(std::uint64_t count, std::uint64_t element_bytes);
  void run(const Kernel& kernel, const FewPlaces& few = {}, Findings* findings = nullptr) const;

  Device& device_;
  std::vector<Buffer> memory_;
  GemmArguments gemm_{};
  MatrixProduct product_;
  Kernel negate_;
  Kernel spoil_;
  Kernel compare_product_;
  Kernel compare_operands_;
  Inspection inspection_;
  FewPlaces negated_rows_;
};

} // namespace gbench::compute
