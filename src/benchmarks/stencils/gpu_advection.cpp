#include "benchmarks/arithmetic.hpp"
#include "benchmarks/stencils/gpu.hpp"
#include "benchmarks/stencils/stencils.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace gbench::stencils {
namespace {

using gpu::column_block_size;

constexpr std::int64_t max_unrolled_levels = 512;
/// The driver reserves a thread's local memory for every thread that the GPU can hold.
constexpr std::int64_t max_local_bytes = std::int64_t{16} * 1024;

const Integer unroll_factor{
    {.name = "unroll-factor",
     .help = "Of both vertical loops: 0 unrolls fully, -1 is the compiler's choice",
     .when_unset = "8, or -1 for shared-mem",
     .minimum = -1,
     .maximum = max_unrolled_levels,
     .tries = {"[1-16:*2]"}}};

const Integer batch_levels{
    {.name = "unroll-factor",
     .help = "Levels that a thread loads at once",
     .when_unset = "64 bytes of each field; in segments 8 or 10 of float32, and 3 of float64",
     .minimum = 1,
     .maximum = 32,
     .tries = {"[1-16:*2]"}}};

const Integer kept_levels{
    {.name = "kept-levels",
     .help = "The upper levels whose coefficients the strategy keeps; the rest go to global fields",
     .when_unset = "all that fit",
     .minimum = 1}};

const Integer segment_levels{
    {.name = "segment-levels",
     .help =
         "Cut each column into segments of this many levels, a thread each; 0 for whole columns",
     .when_unset = "about 20, from 51 levels to as many as shared memory holds; else 0",
     .maximum = 64,
     .tries = {"[0,10,16,20,32,40]"}}};

const Integer lane_levels{
    {.name = "lane-levels",
     .help = "Where k is contiguous, share a column among a warp's lanes, with this many levels "
             "each; 0 for not at all",
     .when_unset = "the fewest that cover a column of up to 512 levels; else 0",
     .maximum = 16}};

std::int64_t levels_of(const Problem& problem) {
  return problem.size[2];
}

/// The two coefficients of one level of one column.
std::int64_t row_bytes(const Problem& problem) {
  return 2 * problem.element_bytes();
}

std::int64_t block_columns(const Point& point) {
  return point[column_block_size][0] * point[column_block_size][1];
}

void choose_unrolling(Point& point, const Problem& problem, std::int64_t best) {
  if (point.choose(unroll_factor, best) == 0 && levels_of(problem) > max_unrolled_levels) {
    point.refuse(unroll_factor,
                 fmt::format("at most {} levels are unrolled fully", max_unrolled_levels));
  }
}

void choose_kept_levels(Point& point, const Problem& problem, std::int64_t fitting) {
  if (point.choose(kept_levels, std::clamp<std::int64_t>(fitting, 1, levels_of(problem))) >
      levels_of(problem)) {
    point.refuse(kept_levels, fmt::format("the domain has {} levels", levels_of(problem)));
  }
}

Recipe recipe_of(const std::string& file, const Point& point, const Problem& problem,
                 std::size_t x_axis) {
  const std::int64_t kept = point.value_or(kept_levels, 0);
  const std::int64_t unroll = point.has(batch_levels) ? point[batch_levels] : point[unroll_factor];
  const Triple tile = triple_of(point[column_block_size]);
  Triple blocks = gpu::blocks_over(problem, tile, {x_axis, 1 - x_axis, 2});
  blocks[2] = 1;
  return {.file = fmt::format("gpu/advection/{}.cu", file),
          .constants = {{"LEVELS", levels_of(problem)},
                        {"KEPT_LEVELS", kept},
                        {"UNROLL", unroll == 0 ? levels_of(problem) : unroll}},
          .needs = {.coefficient_fields = kept < levels_of(problem)},
          .tile = tile,
          .threads = {tile.at(x_axis), tile.at(1 - x_axis), 1},
          .blocks = blocks};
}

Recipe with_shared_rows(Recipe recipe, const Point& point, const Problem& problem) {
  recipe.shared_bytes = point[kept_levels] * block_columns(point) * row_bytes(problem);
  return recipe;
}

Strategy classic() {
  return {.stencil = Stencil::advection,
          .name = "classic",
          .summary = "Coefficients in two whole fields",
          .parameters = {&column_block_size, &unroll_factor},
          .tune =
              [](Point& point, const Problem& problem, const DeviceInfo& /*device*/) {
                point.choose(column_block_size, {128, 1});
                choose_unrolling(point, problem, 8);
              },
          .recipe = [](const Point& point,
                       const Problem& problem) { return recipe_of("classic", point, problem, 0); }};
}

Strategy local_memory(bool merged) {
  const auto tune = [merged](Point& point, const Problem& problem, const DeviceInfo& /*device*/) {
    point.choose(column_block_size, {128, 1});
    choose_unrolling(point, problem, 8);
    const std::int64_t fitting =
        max_local_bytes / row_bytes(problem) / (merged ? problem.components : 1);
    choose_kept_levels(point, problem, fitting);
    if (point[kept_levels] > fitting) {
      point.refuse(kept_levels, fmt::format("a thread's memory holds {}", fitting));
    }
  };
  return {.stencil = Stencil::advection,
          .name = merged ? "local-mem-merged" : "local-mem",
          .summary =
              merged ? "All components in one loop; the same as local-mem without --all-components"
                     : "Coefficients in each thread's own arrays",
          .parameters = {&column_block_size, &unroll_factor, &kept_levels},
          .tune = tune,
          .recipe =
              [merged](const Point& point, const Problem& problem) {
                return recipe_of(merged ? "local_mem_merged" : "local_mem", point, problem, 0);
              },
          .smoke_tests = {merged ? "--all-components --kept-levels 3" : ""},
          .annotate =
              [merged](Plan& plan, const Problem& problem) {
                if (merged && problem.components == 1) {
                  plan.notes.emplace_back("with one component, local-mem-merged does the same as "
                                          "local-mem; add --all-components to see a difference");
                }
              }};
}

Strategy shared_memory() {
  const auto tune = [](Point& point, const Problem& problem, const DeviceInfo& device) {
    const std::int64_t rows = device.max_shared_bytes / row_bytes(problem);
    // A block of the user's must hold all its levels, unless the user says otherwise.
    const bool typed = point.has(column_block_size);
    point.choose(column_block_size, {32, 1});
    choose_unrolling(point, problem, -1);
    choose_kept_levels(point, problem, typed ? levels_of(problem) : rows / block_columns(point));
  };
  return {.stencil = Stencil::advection,
          .name = "shared-mem",
          .summary = "Coefficients in shared memory",
          .parameters = {&column_block_size, &unroll_factor, &kept_levels},
          .tune = tune,
          .recipe = [](const Point& point, const Problem& problem) {
            return with_shared_rows(recipe_of("shared_mem", point, problem, 0), point, problem);
          }};
}

std::size_t row_axis(const Problem& problem) {
  return problem.inner_axis() == 1 ? 1 : 0;
}

/// Columns whose elements make up this many bytes.
std::int64_t columns_of(const Problem& problem, std::int64_t bytes) {
  return bytes / problem.element_bytes();
}

Tuple row_of_columns(const Problem& problem, std::int64_t columns) {
  Tuple tile{1, 1};
  tile[row_axis(problem)] = columns;
  return tile;
}

void tune_whole_columns(Point& point, const Problem& problem, const DeviceInfo& device) {
  // With fewer columns than this on a multiprocessor, going through global memory is faster.
  const std::int64_t room = device.max_shared_bytes / row_bytes(problem);
  const bool all_fit = levels_of(problem) * columns_of(problem, 512) <= room;
  const bool crowded = all_fit && levels_of(problem) * columns_of(problem, 1024) > room;
  point.choose(column_block_size, row_of_columns(problem, crowded ? 32 : columns_of(problem, 512)));
  point.choose(batch_levels, std::min(columns_of(problem, 64), levels_of(problem)));
  const std::int64_t resident =
      all_fit ? block_columns(point) : std::max(block_columns(point), columns_of(problem, 1152));
  choose_kept_levels(point, problem, room / resident);
}

/// The rows of a column's segments, and six numbers for the ends of each.
std::int64_t segmented_bytes(const Problem& problem, std::int64_t length) {
  return ceil_div(levels_of(problem), length) * (length + 3) * row_bytes(problem);
}

/// The widest row of columns, up to a cache line, that a block can hold. 0 if that is too narrow to
/// use the memory bus well.
std::int64_t segmented_columns(const Problem& problem, std::int64_t length,
                               const DeviceInfo& device) {
  for (const std::int64_t bytes : {128, 64}) {
    const std::int64_t columns = columns_of(problem, bytes);
    if (columns * ceil_div(levels_of(problem), length) <= device.max_block_threads &&
        columns * segmented_bytes(problem, length) <= device.max_shared_bytes) {
      return columns;
    }
  }
  return 0;
}

std::int64_t usual_segment_levels(const Point& point, const Problem& problem,
                                  const DeviceInfo& device) {
  const std::int64_t levels = levels_of(problem);
  // Whole columns keep the memory bus full only while they are short.
  if (levels <= 50 || problem.inner_axis() == 2 || point.has(column_block_size) ||
      point.has(kept_levels)) {
    return 0;
  }
  for (const std::int64_t most : {20, 40}) {
    if (const std::int64_t length = ceil_div(levels, ceil_div(levels, most));
        segmented_columns(problem, length, device) > 0) {
      return length;
    }
  }
  return 0;
}

void tune_segments(Point& point, const Problem& problem, const DeviceInfo& device) {
  point.refuse(kept_levels, "segments keep all their levels; add --segment-levels 0");
  const std::int64_t length = point[segment_levels];
  const std::int64_t narrow = std::max<std::int64_t>(segmented_columns(problem, length, device), 4);
  // Longer rows suit the memory better, as long as the blocks stay small and mostly full.
  const std::int64_t width = problem.size.at(row_axis(problem));
  const bool is_wide = problem.element_bytes() == 4 && levels_of(problem) <= 4 * length &&
                       10 * round_up(width, 2 * narrow) <= 11 * width &&
                       2 * narrow * segmented_bytes(problem, length) <= device.max_shared_bytes;
  point.choose(column_block_size, row_of_columns(problem, is_wide ? 2 * narrow : narrow));
  const std::int64_t float_batch = is_wide ? 10 : 8;
  point.choose(batch_levels, std::min(problem.element_bytes() == 4 ? float_batch : 3, length));
}

Recipe segmented_recipe(const Point& point, const Problem& problem) {
  Recipe recipe = recipe_of("segmented", point, problem, row_axis(problem));
  recipe.needs.coefficient_fields = false;
  recipe.threads[2] = ceil_div(levels_of(problem), point[segment_levels]);
  recipe.shared_bytes = block_columns(point) * segmented_bytes(problem, point[segment_levels]);
  recipe.constants.emplace_back("SEGMENT_LEVELS", point[segment_levels]);
  return recipe;
}

constexpr std::int64_t most_column_lanes = 32;

std::int64_t column_lanes(const Problem& problem, std::int64_t length) {
  return static_cast<std::int64_t>(
      std::bit_ceil(static_cast<std::uint64_t>(ceil_div(levels_of(problem), length))));
}

/// One more vector for each lane may let half as many lanes cover the column, with less to spare.
std::int64_t usual_lane_levels(const Problem& problem, std::int64_t fewest) {
  const std::int64_t more = fewest + columns_of(problem, 16);
  return more <= 8 && more * column_lanes(problem, more) < fewest * column_lanes(problem, fewest)
             ? more
             : fewest;
}

/// Why a warp's lanes cannot share a column, or nothing.
std::string why_lanes_cannot_share(const Point& point, const Problem& problem) {
  if (problem.inner_axis() != 2) {
    return "it needs a --layout in which k is contiguous";
  }
  if (keeps_earlier_kernel(point, "stencils/gpu/advection/tuned.cu",
                           "stencils/gpu/advection/contiguous.cu")) {
    return "the kernel in --kernel-dir has no such setting";
  }
  return point.has(batch_levels) || point.has(kept_levels) || point.has(segment_levels)
             ? "it does not go with --unroll-factor, --kept-levels or --segment-levels"
             : "";
}

/// Says whether the lanes share columns.
bool tune_lanes(Point& point, const Problem& problem) {
  const std::string reason = why_lanes_cannot_share(point, problem);
  const std::int64_t vector = columns_of(problem, 16);
  const std::int64_t fewest = round_up(ceil_div(levels_of(problem), most_column_lanes), vector);
  const bool is_usual = reason.empty() && fewest <= 16 && !point.has(column_block_size);
  if (point.choose(lane_levels, is_usual ? usual_lane_levels(problem, fewest) : 0) == 0) {
    return false;
  }
  if (!reason.empty()) {
    point.refuse(lane_levels, reason);
  }
  if (point[lane_levels] % vector != 0 || point[lane_levels] < fewest) {
    point.refuse(lane_levels,
                 fmt::format("it must be a multiple of {}, and at least {}", vector, fewest));
  }
  Tuple tile{1, 1};
  tile[problem.order[1]] = 128 / column_lanes(problem, point[lane_levels]);
  point.choose(column_block_size, tile);
  return true;
}

Recipe lanes_recipe(const Point& point, const Problem& problem) {
  const Triple tile = triple_of(point[column_block_size]);
  Triple blocks = gpu::blocks_over(problem, tile, {problem.order[1], problem.order[2], 2});
  blocks[2] = 1;
  const std::int64_t alignment = point.value_or(field_option::alignment, 16);
  return {
      .file = "gpu/advection/contiguous.cu",
      .constants = {{"LEVELS", levels_of(problem)},
                    {"LANE_LEVELS", point[lane_levels]},
                    {"COLUMN_LANES", column_lanes(problem, point[lane_levels])},
                    {"ALIGNED", alignment > 0 && alignment % 16 == 0}},
      .tile = tile,
      // Shuffles need whole warps, which have up to 64 lanes.
      .threads = {round_up(block_columns(point) * column_lanes(problem, point[lane_levels]), 64), 1,
                  1},
      .blocks = blocks};
}

Strategy tuned() {
  return {.stencil = Stencil::advection,
          .name = "tuned",
          .summary = "Coefficients in shared memory, and loads several levels ahead",
          .parameters = {&column_block_size, &batch_levels, &kept_levels, &segment_levels,
                         &lane_levels},
          .tune =
              [](Point& point, const Problem& problem, const DeviceInfo& device) {
                if (tune_lanes(point, problem)) {
                  return;
                }
                const bool is_cut =
                    point.choose(segment_levels, usual_segment_levels(point, problem, device)) > 0;
                (is_cut ? tune_segments : tune_whole_columns)(point, problem, device);
              },
          .recipe =
              [](const Point& point, const Problem& problem) {
                if (point[lane_levels] > 0) {
                  return lanes_recipe(point, problem);
                }
                return point[segment_levels] > 0
                           ? segmented_recipe(point, problem)
                           : with_shared_rows(recipe_of("tuned", point, problem, row_axis(problem)),
                                              point, problem);
              },
          .smoke_tests = {"--unroll-factor 2 --kept-levels 4 --all-components",
                          "--segment-levels 4 --unroll-factor 3 --all-components",
                          "--layout 0 1 2 --all-components"}};
}

} // namespace

Benchmarks gpu_advection() {
  Benchmarks all;
  for (const Strategy& strategy :
       {classic(), local_memory(false), local_memory(true), shared_memory(), tuned()}) {
    all.push_back(declare(gpu::runner, strategy));
  }
  return all;
}

} // namespace gbench::stencils
