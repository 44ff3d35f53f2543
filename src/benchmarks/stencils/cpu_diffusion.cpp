#include "benchmarks/arithmetic.hpp"
#include "benchmarks/stencils/cpu.hpp"
#include "benchmarks/stencils/stencils.hpp"
#include "gbench/options.hpp"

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
  /// Its buffers have so many rows for each of the tile's, and so many more.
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
    made.liberties.writes_flat_range = true;
    return made;
  };
  return {
      Stencil::diffusion,          "rolling", "A window of registers slides along the flat range",
      {&block_size, &vector_size}, tune,      recipe};
}

Strategy tuned() {
  const auto tune = [](Point& point, const Problem& problem, const DeviceInfo& device) {
    const std::size_t inner = problem.inner_axis();
    cpu::choose_vectors(point, problem, device, true);

    // Each strip starts slowly, so it is a whole plane if those divide evenly among the threads.
    const std::size_t across = inner == 2 ? problem.order[1] : 1 - inner;
    const std::int64_t planes = problem.size.at(3 - inner - across);
    const bool even = 32 * round_up(planes, point[options::threads]) <= 33 * planes;
    const std::int64_t row_points = cpu::choose_tile(point, problem, inner, std::int64_t{1} << 16U,
                                                     across, even ? problem.size.at(across) : 64);
    cpu::choose_streaming(point, problem, device, inner, row_points);
    point.choose(cpu::prefetch_bytes, cpu::exceeds_caches(problem, device) ? 4096 : 0);
  };
  const auto recipe = [](const Point& point, const Problem& problem) {
    Recipe made = cpu::recipe_of("cpu/diffusion/tuned", point, problem, problem.inner_axis());

    made.constants.emplace_back("PREFETCH_BYTES", point[cpu::prefetch_bytes]);
    made.thread_scratch_bytes =
        cpu::buffer_bytes(point, problem, 2, made.tile.at(problem.inner_axis()));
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
