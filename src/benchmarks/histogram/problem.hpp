#pragma once

// This file defines what all histogram implementations compute.

#include "benchmarks/histogram/histogram.hpp"
#include "benchmarks/histogram/sample_type.hpp"

namespace gbench::histogram {

namespace option {
extern const Text dtype;
extern const Text counter_type;
extern const Integer elements;
extern const Integer bins;
extern const Number lower;
extern const Number upper;
extern const Text levels;
extern const Text levels_file;
extern const Integer channels;
extern const Integer active_channels;
extern const Real entropy;
extern const Text distribution;
extern const Text input;
extern const Text save_counts;
} // namespace option

bool takes_levels(Kind kind);
bool takes_channels(Kind kind);
std::string name_of(Kind kind);
Parameters problem_parameters(Kind kind);

/// Chooses the problem's unset options, and checks them all. Throws InvalidPoint or FileError.
void resolve_problem(Kind kind, Point& point, const DeviceInfo& device);

/// The numbers of a point that is resolved.
struct Problem {
  explicit Problem(const Point& point);

  SampleType type;
  const DataType& counter;
  std::uint64_t pixels;
  std::uint32_t channels;
  std::uint32_t active_channels;
  std::uint32_t bins;
  bool has_levels;
  Exact lower;
  Exact upper;
  /// The lowest and the highest sample that count.
  Rank first;
  Rank last;

  [[nodiscard]] std::uint64_t slots() const { return std::uint64_t{bins} * active_channels; }
  [[nodiscard]] std::uint64_t pixel_bytes() const { return channels * type->bytes; }
  [[nodiscard]] std::uint64_t sample_bytes() const { return pixels * pixel_bytes(); }
  [[nodiscard]] std::uint64_t count_bytes() const { return slots() * counter.bytes; }
};

/// Returns how many random words are combined by AND for the point's --entropy.
std::uint32_t anded_words(const Point& point);

} // namespace gbench::histogram
