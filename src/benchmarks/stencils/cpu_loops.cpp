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
                 .choices = {{"1D"}, {"1D-vec"}, {"3D"}, {"3D-blocked"}, {"3D-blocked-vec"}},
                 .tries = {"[1D,1D-vec,3D,3D-blocked,3D-blocked-vec]"}}};

const Integer streams{
    {.name = "streams",
     .help = "Planes of a tile that a thread works on in turn, some lines at a time",
     .when_unset = "4 for a basic stencil beyond the caches, unless a block size is given",
     .minimum = 1,
     .maximum = 16,
     .tries = {"[1-8:*2]"}}};

/// Gives the length of the tile's rows.
std::int64_t choose_tile(Point& point, const Problem& problem, const DeviceInfo& device) {
  const bool typed = point.has(block_size);
  const std::int64_t row_points =
      cpu::choose_tile(point, problem, problem.inner_axis(), 4096, problem.order[1], 16);
  if (point.has(vector_size)) {
    // One stream does not keep a core's prefetcher full.
    const bool is_faster =
        !typed && problem.stencil != Stencil::diffusion && cpu::exceeds_caches(problem, device);
    Tuple tile = point[block_size];
    std::int64_t& planes = tile[problem.order[2]];
    if (point.choose(streams, is_faster ? 4 : 1) > planes && typed) {
      point.refuse(streams, "the block has fewer planes than that");
    }
    planes = std::max(planes, point[streams]);
    point.set(block_size, tile);
  }
  return row_points;
}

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
  if (kind != "3D-blocked-vec") {
    point.refuse(streams, "only --loop 3D-blocked-vec has several");
  }
  if (kind.starts_with("3D-blocked")) {
    row_points = choose_tile(point, problem, device);
  } else if (point.value_or(block_size, {1, 1, 1}) != Tuple{1, 1, 1}) {
    point.refuse(block_size, fmt::format("--loop {} has no blocks", kind));
  }
  cpu::choose_streaming(point, problem, device, problem.inner_axis(), row_points);
  if (!point.has(vector_size) && point.value_or(cpu::prefetch_bytes, 0) > 0) {
    point.refuse(cpu::prefetch_bytes, "that would stop the compiler's vectors; use a vec loop");
  }
  point.choose(cpu::prefetch_bytes, point.has(vector_size) && cpu::exceeds_caches(problem, device)
                                        ? 4096 / point.value_or(streams, 1)
                                        : 0);
}

Recipe recipe(const Point& point, const Problem& problem) {
  const bool flat = point[loop].starts_with("1D");
  const std::string nested = point[loop] == "3D" ? "fused" : "blocked";
  Recipe recipe = cpu::recipe_of("cpu/loops", point, problem, problem.inner_axis());
  recipe.constants.insert(recipe.constants.end(), {{"LOOP", flat ? "flat" : nested},
                                                   {"STREAMS", point.value_or(streams, 1)},
                                                   {"PREFETCH_BYTES", point[cpu::prefetch_bytes]}});
  recipe.divided_axis = problem.order[2];
  recipe.needs.writes_flat_range = flat;
  return recipe;
}

/// sbench's defaults for these two are accepted with any loop.
void annotate(Plan& plan, const Problem& /*problem*/) {
  const std::string kind = plan.point[loop];
  if (!kind.ends_with("-vec")) {
    plan.idle_options.push_back(
        {&vector_size, fmt::format("--loop {} leaves vectors to the compiler", kind)});
  }
  if (!kind.starts_with("3D-blocked")) {
    plan.idle_options.push_back({&block_size, fmt::format("--loop {} has no blocks", kind)});
  }
}

Strategy strategy_of(Stencil stencil) {
  return {.stencil = stencil,
          .parameters = {&loop, &block_size, &vector_size, &cpu::prefetch_bytes, &streams},
          .tune = tune,
          .recipe = recipe,
          .annotate = annotate};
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
