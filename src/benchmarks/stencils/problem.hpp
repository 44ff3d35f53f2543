#pragma once

// This file defines what all implementations of a stencil compute, and how it is counted.

#include "benchmarks/data_type.hpp"
#include "benchmarks/fields.hpp"
#include "gbench/benchmark.hpp"
#include "stencils/arguments.hpp"

namespace gbench::stencils {

namespace option {
extern const Option<Tuple> halo;
extern const Option<Tuple> layout;
extern const Flag all_components;
extern const Text count_bytes;
} // namespace option

/// A Triple has a number for each of i, j and k.
using Triple = std::array<std::int64_t, 3>;

Triple triple_of(const Tuple& values);

/// Returns the name of the stencil's rows.
std::string name_of(Stencil stencil);
/// Returns the summary of a basic stencil.
std::string summary_of(Stencil stencil);
std::string traffic_of(Stencil stencil);
Parameters problem_parameters(Stencil stencil);

struct Problem {
  /// Throws InvalidPoint.
  Problem(Stencil which, const Point& point);

  Stencil stencil;
  const DataType& type;
  Triple size;
  Triple halo;
  /// The axes by their strides, the contiguous one first.
  std::array<std::size_t, 3> order{};
  /// A bit for each axis along which a basic stencil or diffusion has neighbours; 1 is i.
  std::uint32_t axes;
  /// The number of components that advection solves.
  int components;

  [[nodiscard]] std::size_t inner_axis() const { return order[0]; }
  [[nodiscard]] std::int64_t element_bytes() const { return static_cast<std::int64_t>(type.bytes); }
  [[nodiscard]] std::int64_t points() const { return size[0] * size[1] * size[2]; }
  /// Counts the inputs and results, without a strategy's temporaries.
  [[nodiscard]] int fields() const;
};

/// Returns the bytes that no launch can avoid moving.
std::uint64_t compulsory_bytes(const Problem& problem);
/// Counts the operations, with each value that neighbouring points share computed once. A division
/// is one operation, and a comparison is none.
std::uint64_t operations_of(const Problem& problem);
/// Returns the bytes that --count-bytes credits a launch with.
std::uint64_t credited_bytes(const Problem& problem, const Point& point);

} // namespace gbench::stencils
