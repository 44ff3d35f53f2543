#pragma once

// The host's side of kernels/histogram/binning.hpp, for the CPU and for GPUs.

#include "benchmarks/histogram/data.hpp"
#include "histogram/arguments.hpp"

namespace gbench::histogram {

namespace option {
extern const Text table;
} // namespace option

/// The most scratch memory that native kernels take, in all. Only buckets take more, of a large
/// input.
inline constexpr std::uint64_t max_scratch_bytes = 64'000'000;

inline constexpr std::uint64_t interpolation_workspace_bytes = interpolation_pieces * sizeof(u64);

/// The look-up table that each call builds from the levels. It is empty for even bins, for bytes,
/// and for an interpolation, which needs no global memory.
struct Table {
  Lookup lookup = Lookup::even;
  std::uint32_t cells = 0;
  std::uint32_t entries = 0;
  std::uint32_t entry_bytes = 4;

  [[nodiscard]] std::uint64_t bytes() const { return std::uint64_t{entries} * entry_bytes; }
};

/// --table, for the kinds that have levels.
Parameters binning_parameters(Kind kind);
/// Without `may_interpolate`, an interpolation is used only if the user names it.
void choose_table(Point& point, const Problem& problem, const DeviceInfo& device,
                  bool may_interpolate = false);
Table table_of(const Point& point);
/// The shared memory that an interpolation over so many bins takes.
std::uint64_t interpolation_bytes(const Problem& problem, std::uint64_t bins);
/// The words of shared memory that padded 32-bit counts take. What follows them stays aligned.
std::uint64_t padded_count_words(std::uint64_t counts);

/// Bytes are counted by value, in 256 places a channel; other samples by bin.
bool counts_values(const Problem& problem);
/// Refuses for bytes any `width` of private counts but 32-bit.
void check_byte_counts(const Point& point, const Problem& problem, const Text& width);

Program binning_program(const std::string& file, const Names& entry_points, const Point& point,
                        const Table& table);
/// All but the table's address, and the private counts.
HistogramArguments binning_arguments(const Data& data, const Table& table);

} // namespace gbench::histogram
