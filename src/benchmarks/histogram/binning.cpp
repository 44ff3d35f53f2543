#include "benchmarks/histogram/binning.hpp"

#include "benchmarks/arithmetic.hpp"
#include "benchmarks/histogram/levels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace gbench::histogram {

const Text option::table{
    {.name = "table",
     .help =
         "What finds a sample's bin: a bit for each integer, a level for each cell, or on a GPU "
         "lines through the levels",
     .when_unset = "the smaller of the first two, unless only the third is fast",
     .choices = {{"bitmap"}, {"thresholds"}, {"interpolation"}}}};

namespace {

constexpr std::uint64_t max_table_bytes = max_scratch_bytes * 3 / 4;

/// Half an entry holds a bin's number, and one number is reserved.
std::uint32_t entry_bytes(const Problem& problem) {
  return problem.bins <= 0xFFFF ? 4 : 8;
}

Rank bitmap_cells(const Problem& problem) {
  return ((problem.last - problem.first) / (Rank{4} * entry_bytes(problem))) + 1;
}

/// At just over two cells a bin, no cell has two levels unless they are closer than half the mean.
/// A table that is larger than the input would not repay its building.
std::uint32_t threshold_cells(const Problem& problem) {
  const std::uint64_t wanted =
      std::max<std::uint64_t>(std::uint64_t{problem.bins} * 129 / 64, 4096);
  const std::uint64_t worthwhile = std::max<std::uint64_t>(problem.pixels / 8, 64);
  return static_cast<std::uint32_t>(
      std::min({wanted, worthwhile, max_table_bytes / entry_bytes(problem)}));
}

EvenScale integer_scale(const Problem& problem, std::uint32_t steps) {
  const u128 span = static_cast<u128>(problem.last - problem.first) + 1;
  const std::size_t words = problem.type->bytes == 8 ? 4 : 2;
  EvenScale scale{};
  scale.whole = static_cast<u32>(steps / span);
  // Long division for each half of the fraction, of which the second is rounded up.
  const u128 high = (steps % span) << (16 * words);
  const u128 low = (high % span) << (16 * words);
  const u128 fraction = ((high / span) << (16 * words)) + ((low + span - 1) / span);
  for (std::size_t word = 0; word < words; ++word) {
    scale.fraction[word] = static_cast<u32>(fraction >> (32 * (words - 1 - word)));
  }
  return scale;
}

EvenScale float_scale(const Problem& problem, std::uint32_t steps) {
  const auto lower = static_cast<double>(problem.lower);
  const auto upper = static_cast<double>(problem.upper);
  const int size = std::ilogb(std::max(std::abs(lower), std::abs(upper)));
  EvenScale scale{};
  scale.shrink = std::ldexp(1.0, -std::clamp(size, -1000, 1000));
  scale.origin = lower * scale.shrink;
  scale.steps = steps;
  scale.span = (upper * scale.shrink) - scale.origin;
  scale.reciprocal_span = 1 / scale.span;
  scale.last_step = steps - 1;
  return scale;
}

std::string name_of(Lookup lookup) {
  return Names{"even", "search", "bitmap", "thresholds", "interpolation"}.at(
      static_cast<std::size_t>(lookup));
}

/// Whether many samples may fall into cells with several levels, which must then be bisected.
bool has_crowded_cells(const Point& point, const Problem& problem) {
  const Exact cell = (problem.upper - problem.lower) / threshold_cells(problem);
  const std::vector<Rank> levels = levels_of(point);
  const auto is_narrow = [&](Rank low, Rank high) {
    return problem.type.value_at(high) - problem.type.value_at(low) < cell;
  };
  return std::ranges::adjacent_find(levels, is_narrow) != levels.end();
}

/// A table with one look-up is the fastest, but only while it lies in shared memory.
bool prefers_interpolation(const Point& point, const Problem& problem, const DeviceInfo& device,
                           bool is_dense) {
  // Each block builds its own, which takes as long as counting this many samples.
  const std::uint64_t building = std::uint64_t{16} * std::max(problem.bins, 2048U);
  const std::uint64_t least_counts =
      std::max(round_up(problem.slots(), 128), interpolation_workspace_bytes);
  if (problem.pixels * problem.active_channels < building * static_cast<u64>(device.units) ||
      interpolation_bytes(problem, problem.bins) + least_counts > device.max_shared_bytes) {
    return false;
  }
  const Rank cells = is_dense ? bitmap_cells(problem) : threshold_cells(problem);
  return ((cells + 4) * entry_bytes(problem)) + least_counts > device.max_shared_bytes ||
         (!is_dense && has_crowded_cells(point, problem));
}

} // namespace

std::uint64_t interpolation_bytes(const Problem& problem, std::uint64_t bins) {
  return (interpolation_pieces * sizeof(u64)) + round_up(bins * problem.type->bytes, 16);
}

std::uint64_t padded_count_words(std::uint64_t counts) {
  return round_up(counts + (counts >> padding_shift), 4);
}

Parameters binning_parameters(Kind kind) {
  return takes_levels(kind) ? Parameters{&option::table} : Parameters{};
}

bool counts_values(const Problem& problem) {
  return problem.type->bytes == 1;
}

void check_byte_counts(const Point& point, const Problem& problem, const Text& width) {
  if (counts_values(problem) && point[width] != "32-bit") {
    point.refuse(width, "bytes are counted by value, in 32 bits");
  }
}

void choose_table(Point& point, const Problem& problem, const DeviceInfo& device,
                  bool may_interpolate) {
  if (!problem.has_levels || counts_values(problem)) {
    point.refuse(option::table, "bytes are counted by value, and need none");
    return;
  }
  const bool dense = !problem.type->floating && bitmap_cells(problem) <= threshold_cells(problem);
  const auto is_released = [&](const char* file) {
    return keeps_earlier_kernel(point, file, "histogram/interpolation.hpp");
  };
  if (device.kind != DeviceKind::gpu || is_released("histogram/gpu_native.cu") ||
      is_released("histogram/gpu_partition.cu")) {
    if (point.value_or(option::table, "") == "interpolation") {
      point.refuse(option::table, device.kind == DeviceKind::gpu
                                      ? "the kernel in --kernel-dir has no interpolation"
                                      : "only a GPU interpolates");
    }
  } else if (!point.has(option::table) && may_interpolate &&
             prefers_interpolation(point, problem, device, dense)) {
    point.set(option::table, "interpolation");
  }
  if (point.choose(option::table, dense ? "bitmap" : "thresholds") == "bitmap" &&
      (problem.type->floating || bitmap_cells(problem) * entry_bytes(problem) > max_table_bytes)) {
    point.refuse(option::table, fmt::format("it needs integers, in a range of at most {} values",
                                            4 * max_table_bytes));
  }
}

Table table_of(const Point& point) {
  const Problem problem(point);
  if (!point.has(option::table)) {
    return {.lookup = problem.has_levels ? Lookup::search : Lookup::even};
  }
  if (point[option::table] == "interpolation") {
    return {.lookup = Lookup::interpolation};
  }
  const bool bitmap = point[option::table] == "bitmap";
  const std::uint32_t cells =
      bitmap ? static_cast<std::uint32_t>(bitmap_cells(problem)) : threshold_cells(problem);
  // One more ends the last cell's search, and tables are copied 16 bytes at a time.
  return {.lookup = bitmap ? Lookup::bitmap : Lookup::thresholds,
          .cells = cells,
          .entries = (cells + 4) / 4 * 4,
          .entry_bytes = entry_bytes(problem)};
}

Program binning_program(const std::string& file, const Names& entry_points, const Point& point,
                        const Table& table) {
  const Problem problem(point);
  Program program{
      .file = file,
      .constants = {{"SAMPLE", problem.type->signed_kernel_type()},
                    {"COUNTER", problem.counter.kernel_type()},
                    {"CHANNELS", std::int64_t{problem.channels}},
                    {"ACTIVE_CHANNELS", std::int64_t{problem.active_channels}},
                    {"LOOKUP", name_of(table.lookup)},
                    {"TABLE_ENTRY", std::string(table.entry_bytes == 4 ? "u32" : "u64")}}};
  for (const std::string& name : entry_points) {
    program.entry_points.push_back({name, "HistogramArguments", sizeof(HistogramArguments)});
  }
  return program;
}

HistogramArguments binning_arguments(const Data& data, const Table& table) {
  const Problem& problem = data.problem();
  HistogramArguments arguments{};
  arguments.samples = data.samples_to_count();
  arguments.pixels = problem.pixels;
  arguments.counts = data.counts();
  arguments.bins = problem.bins;
  arguments.first = problem.type.bits(problem.first);
  arguments.last = problem.type.bits(problem.last);
  arguments.levels = data.levels();
  arguments.table_entries = table.entries;
  std::uint32_t steps = problem.bins;
  if (table.lookup == Lookup::thresholds) {
    // A place in a cell must fit half an entry, and a step a signed 32-bit number.
    arguments.cell_bits = std::min(16U, 31U - static_cast<u32>(std::bit_width(table.cells)));
    steps = table.cells << arguments.cell_bits;
  }
  arguments.scale =
      problem.type->floating ? float_scale(problem, steps) : integer_scale(problem, steps);
  return arguments;
}

} // namespace gbench::histogram
