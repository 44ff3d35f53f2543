#include "benchmarks/stencils/gpu.hpp"
#include "benchmarks/stencils/stencils.hpp"

#include <fmt/core.h>

#include <algorithm>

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

const Integer batch_levels{{.name = "unroll-factor",
                            .help = "Levels that a thread loads at once",
                            .when_unset = "64 bytes of each field",
                            .minimum = 1,
                            .maximum = 32,
                            .tries = {"[1-16:*2]"}}};

const Integer kept_levels{
    {.name = "kept-levels",
     .help = "The upper levels whose coefficients the strategy keeps; the rest go to global fields",
     .when_unset = "all that fit",
     .minimum = 1}};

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
          .liberties = {.coefficient_fields = kept < levels_of(problem)},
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
          .summary = merged ? "As local-mem, with all components in one loop"
                            : "Coefficients in each thread's own arrays",
          .parameters = {&column_block_size, &unroll_factor, &kept_levels},
          .tune = tune,
          .recipe =
              [merged](const Point& point, const Problem& problem) {
                return recipe_of(merged ? "local_mem_merged" : "local_mem", point, problem, 0);
              },
          .smoke_tests = {merged ? "--all-components --kept-levels 3" : ""}};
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

Strategy tuned() {
  const auto tune = [](Point& point, const Problem& problem, const DeviceInfo& device) {
    // With fewer columns than this on a multiprocessor, going through global memory is faster.
    const auto columns = [&](std::int64_t bytes) { return bytes / problem.element_bytes(); };
    const std::int64_t room = device.max_shared_bytes / row_bytes(problem);
    const bool all_fit = levels_of(problem) * columns(512) <= room;
    const bool crowded = all_fit && levels_of(problem) * columns(1024) > room;
    Tuple tile{1, 1};
    tile[row_axis(problem)] = crowded ? 32 : columns(512);
    point.choose(column_block_size, tile);
    point.choose(batch_levels, std::min(64 / problem.element_bytes(), levels_of(problem)));
    const std::int64_t resident =
        all_fit ? block_columns(point) : std::max(block_columns(point), columns(1152));
    choose_kept_levels(point, problem, room / resident);
  };
  return {.stencil = Stencil::advection,
          .name = "tuned",
          .summary = "Coefficients in shared memory, and loads several levels ahead",
          .parameters = {&column_block_size, &batch_levels, &kept_levels},
          .tune = tune,
          .recipe =
              [](const Point& point, const Problem& problem) {
                return with_shared_rows(recipe_of("tuned", point, problem, row_axis(problem)),
                                        point, problem);
              },
          .smoke_tests = {"--unroll-factor 2 --kept-levels 4 --all-components"}};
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
