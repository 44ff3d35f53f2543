#include "benchmarks/arithmetic.hpp"
#include "benchmarks/stencils/cpu.hpp"
#include "benchmarks/stencils/stencils.hpp"
#include "gbench/options.hpp"

#include <algorithm>

namespace gbench::stencils {
namespace {

using cpu::block_size;
using cpu::vector_size;

/// A strategy that takes tiles level by level, with vectors along i.
struct Tiled {
  std::string name;
  std::string summary;
  std::string file;
  bool explicit_vectors;
  /// Its buffers have `buffers_per_row` rows for each row of the tile, and `more_buffers` rows
  /// besides.
  std::int64_t buffers_per_row;
  std::int64_t more_buffers;
  std::int64_t default_rows;
};

Strategy strategy_of(const Tiled& tiled) {
  const auto tune = [tiled](Point& point, const Problem& problem, const DeviceInfo& device) {
    if (tiled.explicit_vectors) {
      cpu::choose_vectors(point, problem, device, problem.inner_axis() == 0);
    }
    cpu::choose_streaming(point, problem, device, 0,
                          cpu::choose_tile(point, problem, 0, 1024, 1, tiled.default_rows));
  };
  const auto recipe = [tiled](const Point& point, const Problem& problem) {
    Recipe made = cpu::recipe_of("cpu/diffusion/" + tiled.file, point, problem, 0);
    made.thread_scratch_bytes = cpu::buffer_bytes(
        point, problem, (tiled.buffers_per_row * made.tile[1]) + tiled.more_buffers, made.tile[0]);
    return made;
  };
  return {Stencil::diffusion,
          tiled.name,
          tiled.summary,
          tiled.explicit_vectors ? Parameters{&block_size, &vector_size} : Parameters{&block_size},
          tune,
          recipe};
}

Strategy rolling() {
  const auto tune = [](Point& point, const Problem& problem, const DeviceInfo& device) {
    point.choose(block_size, {1, 1, 1});
    cpu::choose_vectors(point, problem, device, problem.inner_axis() == 0);
    cpu::choose_streaming(point, problem, device, 0, problem.points());
  };
  const auto recipe = [](const Point& point, const Problem& problem) {
    Recipe made = cpu::recipe_of("cpu/diffusion/rolling", point, problem, 0);
    made.needs.writes_flat_range = true;
    made.divided_axis = problem.order[2];
    return made;
  };
  return {
      Stencil::diffusion,          "rolling", "A window of registers slides along the flat range",
      {&block_size, &vector_size}, tune,      recipe};
}

/// Chooses tuned's tile where i or j is contiguous. Gives the length of its rows.
std::int64_t choose_strip_of_rows(Point& point, const Problem& problem) {
  const std::size_t across = 1 - problem.inner_axis();
  // Rows that lie far apart are prefetched whole, and must stay in the cache until their turn.
  const std::int64_t longest_row = across == problem.order[1] ? 65536 : 4096;
  // Each strip starts slowly, so it is a whole plane if those divide evenly among the threads.
  const std::int64_t planes = problem.size[2];
  const bool even = 32 * round_up(planes, point[options::threads]) <= 33 * planes;
  return cpu::choose_tile(point, problem, problem.inner_axis(), longest_row, across,
                          even ? problem.size.at(across) : 64);
}

/// Chooses tuned's tile where k is contiguous. Gives the length of its columns.
std::int64_t choose_strip_of_columns(Point& point, const Problem& problem) {
  // Four planes of the strip's input and two of its buffers then fit in a core's own cache.
  constexpr std::int64_t plane_bytes = 48L * 1024;
  constexpr std::int64_t longest_column = 512;
  const bool is_typed = point.has(block_size);
  const std::int64_t column_bytes =
      std::min(problem.size[2], longest_column) * problem.element_bytes();
  const std::int64_t levels = cpu::choose_tile(point, problem, 2, longest_column, problem.order[1],
                                               plane_bytes / std::max(column_bytes, line_bytes));
  if (!is_typed) {
    // A strip starts slowly, so it runs through all of a thread's planes.
    Tuple tile = point[block_size];
    tile[problem.order[2]] = ceil_div(problem.size.at(problem.order[2]), point[options::threads]);
    point.set(block_size, tile);
  }
  return levels;
}

Strategy tuned() {
  const auto tune = [](Point& point, const Problem& problem, const DeviceInfo& device) {
    const std::size_t inner = problem.inner_axis();
    cpu::choose_vectors(point, problem, device, true);
    cpu::choose_streaming(point, problem, device, inner,
                          inner == 2 ? choose_strip_of_columns(point, problem)
                                     : choose_strip_of_rows(point, problem));
    const std::int64_t distance = inner == 2 ? 2048 : 4096;
    point.choose(cpu::prefetch_bytes, cpu::exceeds_caches(problem, device) ? distance : 0);
  };
  const auto recipe = [](const Point& point, const Problem& problem) {
    Recipe made = cpu::recipe_of("cpu/diffusion/tuned", point, problem, problem.inner_axis());
    made.divided_axis = problem.inner_axis() == 2 ? problem.order[2] : 2;
    made.constants.emplace_back("PREFETCH_BYTES", point[cpu::prefetch_bytes]);
    // Where k is contiguous, each column of the tile and the two beside it have two buffers.
    const std::int64_t buffers =
        problem.inner_axis() == 2 ? 2 * (made.tile.at(problem.order[1]) + 2) : 2;
    made.thread_scratch_bytes =
        cpu::buffer_bytes(point, problem, buffers, made.tile.at(problem.inner_axis()));
    return made;
  };
  return {Stencil::diffusion,
          "tuned",
          "One loop for all the work of two rows, with prefetching",
          {&block_size, &vector_size, &cpu::prefetch_bytes},
          tune,
          recipe};
}

} // namespace

Benchmarks cpu_diffusion() {
  Benchmarks all;
  for (const Strategy& strategy :
       {strategy_of({"on-the-fly-vec", "The whole expression on vectors, tile by tile",
                     "on_the_fly_vec", true, 0, 0, 32}),
        strategy_of({"classic", "Three passes over a tile, through three buffers", "classic", false,
                     3, 6, 8}),
        strategy_of({"classic-vec", "As classic, with explicit vectors", "classic", true, 3, 6, 8}),
        strategy_of({"reduced-mem", "A buffer of Laplacians, and a row for each flux",
                     "reduced_mem", false, 1, 4, 8}),
        strategy_of({"minimum-mem", "One pass, with a row of Laplacians and one of fluxes",
                     "minimum_mem", true, 0, 2, 64}),
        rolling(), tuned()}) {
    all.push_back(declare(cpu::runner, strategy));
  }
  return all;
}

} // namespace gbench::stencils
