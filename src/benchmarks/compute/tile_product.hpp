#pragma once

// The operands of `compute matrix`, and one round's product as the host computes it.

#include "benchmarks/compute/problem.hpp"

namespace gbench::compute {

class TileProduct {
public:
  enum class Inputs : std::uint8_t {
    random,
    zeros,
    /// Integers from -2 to 2, with which every sum is exact.
    small_integers,
  };

  TileProduct(const NumberType& type, std::uint32_t b_rows, Inputs inputs, std::uint64_t seed);

  /// Returns the data for MatrixArguments::operands, with the rows of A moved up by `shift`.
  [[nodiscard]] std::vector<std::byte> operands(std::uint32_t shift) const;
  [[nodiscard]] std::size_t product_bytes() const { return values_.size() * result_.bytes; }

  /// Compares a product of those operands with the host's.
  [[nodiscard]] Mismatch compare(const std::vector<std::byte>& product, std::uint32_t shift) const;
  /// Returns, for each thread of a group, the sum of the words of its part of the product.
  [[nodiscard]] std::vector<std::uint32_t>
  sums_of_threads(const std::vector<std::byte>& product) const;

private:
  NumberFormat result_;
  std::uint32_t b_rows_;
  std::vector<std::byte> operands_;
  std::vector<double> values_;
  std::vector<double> allowed_errors_;
};

} // namespace gbench::compute
