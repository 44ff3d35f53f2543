#pragma once

// This file defines what all STREAM implementations compute, and how it is counted.

#include "benchmarks/data_type.hpp"
#include "gbench/benchmark.hpp"
#include "stream/verifier_arguments.hpp"

#include <functional>

namespace gbench::stream {

extern const Integer array_size;
extern const Text dtype;
extern const Option<Names> kernels;

/// One of the eight kernels. Each writes a or a sum.
struct Traffic {
  std::string name;
  /// The new a, or the arrays in a term of the sum.
  Formula result;
  bool writes_a;
  /// The operations for each element.
  std::uint64_t operations = 0;

  [[nodiscard]] bool reads_a() const { return result.a != 0; }
  [[nodiscard]] bool reads_b() const { return result.b != 0; }
  [[nodiscard]] bool reads_c() const { return result.c != 0; }
  [[nodiscard]] std::uint64_t arrays_moved() const;
  [[nodiscard]] std::uint64_t arrays_touched() const;
};

const Traffic& traffic_of(const std::string& kernel);

/// Returns the union of the reads and writes of the point's kernels.
Traffic combined_traffic(const Point& point);

const DataType& type_of(const Point& point);

/// The point's size must be resolved for these four.
std::uint64_t size_of(const Point& point);
std::uint64_t array_bytes(const Point& point);
/// Some of write's untimed launches go to a spare output. Its bytes include two guard zones.
std::uint64_t spare_output_size(const Point& point);
std::uint64_t spare_output_bytes(const Point& point);

/// Makes --array-size a count of elements, choosing it if it is unset.
void resolve_size(Point& point, const DeviceInfo& device);

/// Plans a case for each kernel. `tune` chooses the options whose best value depends on the kernel.
Plan plan_kernels(const Point& point, const std::function<void(Point&, const Traffic&)>& tune = {});

/// Completes a declaration with what all implementations share.
Benchmark with_problem(Benchmark benchmark);

} // namespace gbench::stream
