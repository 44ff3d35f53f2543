#include "benchmarks/stencils/cpu.hpp"
#include "benchmarks/stencils/stencils.hpp"

#include <algorithm>
#include <bit>

namespace gbench::stencils {
namespace {

using cpu::column_block_size;
using cpu::vector_size;

const Integer prefetch_levels{
    {.name = "prefetch-distance",
     .unit = "levels",
     .help = "How far up inputs are prefetched; 0 for not at all. If tuned transposes "
             "contiguous columns, it counts vectors of columns",
     .when_unset = "chosen for the strategy",
     .maximum = 1 << 20,
     .placeholder = "LEVELS",
     .tries = {"[0,1,2,4,8]"}}};

/// Returns the most columns whose coefficients fit in `bytes`.
std::int64_t columns_in(const Problem& problem, std::int64_t bytes) {
  return std::max<std::int64_t>(bytes / (2 * problem.size[2] * problem.element_bytes()), 1);
}

Recipe recipe_of(const std::string& file, const Point& point, const Problem& problem,
                 std::size_t lane_axis) {
  Recipe recipe = cpu::recipe_of("cpu/advection/" + file, point, problem, lane_axis);
  recipe.constants.emplace_back("PREFETCH_LEVELS", point.value_or(prefetch_levels, 0));
  return recipe;
}

Strategy k_innermost(bool vectors) {
  const auto tune = [vectors](Point& point, const Problem& problem, const DeviceInfo& device) {
    if (vectors) {
      cpu::choose_vectors(point, problem, device, problem.inner_axis() == 0);
    }
    cpu::choose_tile(point, problem, 0, 1024, 1, 1);
    point.choose(prefetch_levels, problem.inner_axis() == 2 ? 0 : 4);
    if (point.choose(cpu::streaming_stores, false)) {
      point.refuse(cpu::streaming_stores, "this strategy leaves each line before it is full");
    }
  };
  const auto recipe = [](const Point& point, const Problem& problem) {
    Recipe made = recipe_of("k_innermost", point, problem, 0);
    made.thread_scratch_bytes = cpu::climb_bytes(point, problem, 1);
    return made;
  };
  return {Stencil::advection,
          vectors ? "k-innermost-vec" : "k-innermost",
          vectors ? "A vector of columns at a time, up and down"
                  : "One column at a time, up and down",
          vectors ? Parameters{&column_block_size, &vector_size, &prefetch_levels}
                  : Parameters{&column_block_size, &prefetch_levels},
          tune,
          recipe};
}

Strategy k_middle(bool vectors) {
  const auto tune = [vectors](Point& point, const Problem& problem, const DeviceInfo& device) {
    if (vectors) {
      cpu::choose_vectors(point, problem, device, problem.inner_axis() == 0);
    }
    cpu::choose_streaming(point, problem, device, 0,
                          cpu::choose_tile(point, problem, 0, 1024, 1, 1));
  };
  const auto recipe = [](const Point& point, const Problem& problem) {
    Recipe made = recipe_of("k_middle", point, problem, 0);
    made.needs = {.coefficient_fields = true, .solution_field = true};
    return made;
  };
  return {Stencil::advection,
          vectors ? "k-middle-vec" : "k-middle",
          vectors ? "As k-middle, with explicit vectors"
                  : "A row of columns level by level, through whole fields",
          vectors ? Parameters{&column_block_size, &vector_size} : Parameters{&column_block_size},
          tune,
          recipe};
}

/// Where k is contiguous, tuned transposes squares of as many columns and levels as a vector has.
void choose_square_size(Point& point, const Problem& problem, const DeviceInfo& device) {
  const std::int64_t levels = problem.size[2];
  const bool is_typed = point.has(vector_size);
  cpu::choose_vectors(point, problem, device, true);
  if (point[vector_size] <= levels) {
    return;
  }
  if (is_typed) {
    point.refuse(vector_size, "where k is contiguous, tuned needs at least that many levels");
  }
  point.set(vector_size,
            static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(levels))));
}

/// Declares k-innermost-block-vec, whose vectors lie along i, or tuned, whose vectors follow the
/// layout.
Strategy row_of_columns(bool tuned) {
  const auto lane_axis = [tuned](const Problem& problem) -> std::size_t {
    const std::size_t fastest = problem.order[problem.inner_axis() == 2 ? 1 : 0];
    return tuned ? fastest : 0;
  };
  const auto tune = [=](Point& point, const Problem& problem, const DeviceInfo& device) {
    const std::size_t axis = lane_axis(problem);
    const bool contiguous = problem.inner_axis() == axis;
    if (tuned && !contiguous) {
      choose_square_size(point, problem, device);
    } else {
      cpu::choose_vectors(point, problem, device, contiguous);
    }
    const bool loads_vectors = contiguous || (tuned && point[vector_size] > 1);
    const std::int64_t row_points = cpu::choose_tile(
        point, problem, axis,
        loads_vectors ? std::max<std::int64_t>(columns_in(problem, 384L * 1024), 64) : 16, 1 - axis,
        1);
    if (!tuned && row_points % point[vector_size] != 0) {
      point.refuse(column_block_size, "--vector-size must divide bx");
    }
    cpu::choose_streaming(point, problem, device, axis, row_points);
    point.choose(prefetch_levels, loads_vectors ? 1 : 0);
  };
  const auto recipe = [=](const Point& point, const Problem& problem) {
    Recipe made =
        recipe_of(tuned ? "tuned" : "k_innermost_block_vec", point, problem, lane_axis(problem));
    // Transposing needs five vectors a level, and the room for three vectors of columns has six.
    const std::int64_t columns = std::max(made.tile.at(lane_axis(problem)), 3 * point[vector_size]);
    made.thread_scratch_bytes = cpu::climb_bytes(point, problem, columns);
    return made;
  };
  return {Stencil::advection,
          tuned ? "tuned" : "k-innermost-block-vec",
          tuned ? "One row of columns goes up while the one before goes down"
                : "A tile's row of vectors climbs together",
          {&column_block_size, &vector_size, &prefetch_levels},
          tune,
          recipe,
          {tuned ? "--all-components" : "--block-size 32 2"}};
}

} // namespace

Benchmarks cpu_advection() {
  Benchmarks all;
  for (const Strategy& strategy : {k_innermost(false), k_innermost(true), row_of_columns(false),
                                   k_middle(false), k_middle(true), row_of_columns(true)}) {
    all.push_back(declare(cpu::runner, strategy));
  }
  return all;
}

} // namespace gbench::stencils
