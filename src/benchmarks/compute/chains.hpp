#pragma once

// The inputs of `compute vector`, and its results as the host computes them.

#include "benchmarks/compute/problem.hpp"

namespace gbench::compute {

/// A compiler may round a product before it adds, or not. Both are right.
enum class Rounding : std::uint8_t { fused, separate };

class Chains {
public:
  Chains(const NumberType& type, std::uint32_t chains, bool has_zeros, std::uint64_t seed);

  /// Returns the data for VectorArguments::inputs, with the columns moved left by `shift`.
  [[nodiscard]] std::vector<std::byte> inputs(std::uint32_t shift) const;

  /// Returns, for each column, what a lane adds to its checksum after that many steps.
  [[nodiscard]] std::vector<std::uint32_t> checksums(std::uint64_t step_count,
                                                     Rounding rounding) const;

private:
  using Row = std::vector<std::uint64_t>;

  void advance(Row& values, std::uint64_t step_count, Rounding rounding) const;

  const NumberType& type_;
  Row constants_;
  /// Each chain starts one fused step after the one before. With that rounding it then also ends
  /// one step later, and the host has to follow only one chain of each column.
  std::vector<Row> starts_;
};

} // namespace gbench::compute
