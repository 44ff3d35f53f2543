#pragma once

// The types and the options that the three compute benchmarks share.

#include "compute/formats.hpp"
#include "gbench/benchmark.hpp"
#include "gbench/peaks.hpp"

namespace gbench::compute {

extern const Text dtype;
extern const Integer steps;

struct NumberType {
  std::string name;
  Names aliases;
  NumberFormat format;
  /// The compute capability from which tensor cores have the type, or 0 if none do.
  int first_matrix_capability;

  [[nodiscard]] bool is_float() const { return format.exponent_bits > 0; }
};

const NumberType& number_type(const std::string& name);
const NumberType& type_of(const Point& point);
bool has_zeros(const Point& point);

/// Throws Unsupported unless --dtype is one of `types`.
void check_type(const Point& point, const Names& types, std::string_view benchmark);
/// Throws Unsupported unless tensor cores of that capability have the type.
void check_matrix_type(const Point& point, int capability);

/// Chooses --steps so that a launch takes about `seconds` at that rate, and checks that it is a
/// multiple of `unit`.
void choose_steps(Point& point, double step_operations, double operations_per_second,
                  double seconds, std::int64_t unit);

/// Returns a plan with one row, which is named after the last word of the benchmark's path.
Plan plan_of(const Point& point, const std::string& name, std::uint64_t memory_bytes = 0);

/// Sets the operations, their unit, and the peak and what follows from it.
void count_operations(Case& work, const Point& point, std::uint64_t operations,
                      const DeviceInfo& device, Pipeline pipeline);

/// Adds all that the benchmarks declare alike. They sweep `types` by default.
Benchmark with_problem(Benchmark benchmark, const Names& types);

} // namespace gbench::compute
