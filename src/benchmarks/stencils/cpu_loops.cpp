#include "benchmarks/stencils/cpu.hpp"
#include "benchmarks/stencils/stencils.hpp"

#include <fmt/core.h>

namespace gbench::stencils {
namespace {

using cpu::block_size;
using cpu::vector_size;

const Text loop{{.name = "loop",
                 .help =
                     "One flat range with the halo in it, the interior, or tiles of it; vec for "
                     "explicit vectors",
                 .when_unset = "3D-blocked-vec",
                 .choices = {{"1D"}, {"1D-vec"}, {"3D"}, {"3D-blocked"}, {"3D-blocked-vec"}}}};

void tune(Point& point, const Problem& problem, const DeviceInfo& device) {
  const std::string kind = point.choose(loop, "3D-blocked-vec");
  if (kind.ends_with("-vec")) {
    cpu::choose_vectors(point, problem, device, true);
  } else if (point.value_or(vector_size, 1) == 1) {
    point.set(vector_size, Unset{});
  } else {
    point.refuse(vector_size, fmt::format("--loop {} leaves vectors to the compiler", kind));
  }
  std::int64_t row_points =
      kind.starts_with("1D") ? problem.points() : problem.size.at(problem.inner_axis());
  if (kind.starts_with("3D-blocked")) {
    row_points = cpu::choose_tile(point, problem, problem.inner_axis(), 4096, problem.order[1], 16);
  } else if (point.value_or(block_size, {1, 1, 1}) != Tuple{1, 1, 1}) {
    point.refuse(block_size, fmt::format("--loop {} has no blocks", kind));
  }
  cpu::choose_streaming(point, problem, device, problem.inner_axis(), row_points);
  if (!point.has(vector_size) && point.value_or(cpu::prefetch_bytes, 0) > 0) {
    point.refuse(cpu::prefetch_bytes, "that would stop the compiler's vectors; use a vec loop");
  }
  point.choose(cpu::prefetch_bytes,
               point.has(vector_size) && cpu::exceeds_caches(problem, device) ? 2048 : 0);
}

Recipe recipe(const Point& point, const Problem& problem) {
  const bool flat = point[loop].starts_with("1D");
  const std::string nested = point[loop] == "3D" ? "fused" : "blocked";
  Recipe recipe = cpu::recipe_of("cpu/loops", point, problem, problem.inner_axis());
  recipe.constants.insert(recipe.constants.end(), {{"LOOP", flat ? "flat" : nested},
                                                   {"PREFETCH_BYTES", point[cpu::prefetch_bytes]}});
  recipe.liberties.writes_flat_range = flat;
  return recipe;
}

Strategy strategy_of(Stencil stencil) {
  return {.stencil = stencil,
          .parameters = {&loop, &block_size, &vector_size, &cpu::prefetch_bytes},
          .tune = tune,
          .recipe = recipe};
}

} // namespace

Benchmarks cpu_loops() {
  Benchmarks all;
  for (const Stencil stencil : basic_stencils) {
    all.push_back(declare(cpu::runner, strategy_of(stencil)));
  }
  Strategy diffusion = strategy_of(Stencil::diffusion);
  diffusion.name = "on-the-fly";
  diffusion.summary = "The whole expression at each point, in any of the plain loops";
  diffusion.smoke_tests = {"--loop [1D,1D-vec,3D,3D-blocked,3D-blocked-vec] --streaming-stores"};
  all.push_back(declare(cpu::runner, diffusion));
  return all;
}

} // namespace gbench::stencils
