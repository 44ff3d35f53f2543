#include "benchmarks/stencils/cpu.hpp"
#include "benchmarks/stencils/stencils.hpp"

#include <algorithm>

namespace gbench::stencils {
namespace {

using cpu::vector_size;
using option::storage_block_size;

void tune(Point& point, const Problem& problem, const DeviceInfo& device) {
  const bool typed_vectors = point.has(vector_size);
  const bool typed_alignment = point.has(field_option::alignment);
  cpu::choose_vectors(point, problem, device, true);
  const std::int64_t chunk = point.choose(
      storage_block_size, std::max(point[vector_size], line_bytes / problem.element_bytes()));
  if (!typed_vectors) {
    point.set(vector_size, std::min(point[vector_size], chunk & -chunk));
  } else if (chunk % point[vector_size] != 0) {
    point.refuse(vector_size, "it must divide --storage-block-size");
  }
  if (!typed_alignment) {
    // A larger alignment would pad every chunk.
    point.set(field_option::alignment,
              std::min(point[field_option::alignment], (chunk & -chunk) * problem.element_bytes()));
  }
  cpu::choose_streaming(point, problem, device, 0, chunk);
}

Strategy strategy_of(Stencil stencil, const std::string& file, const std::string& name = "",
                     const std::string& summary = "") {
  const auto recipe = [file](const Point& point, const Problem& problem) {
    Recipe made = cpu::recipe_of("blocked/" + file, point, problem, 0);
    made.divided_axis = 0;
    made.constants.emplace_back("CHUNK", point[storage_block_size]);
    if (problem.stencil == Stencil::advection) {
      made.constants.emplace_back("PREFETCH_LEVELS", std::int64_t{0});
      made.thread_scratch_bytes = cpu::climb_bytes(point, problem, point[storage_block_size]);
    }
    return made;
  };
  return {stencil, name, summary, {&storage_block_size, &vector_size}, tune, recipe};
}

} // namespace

Benchmarks cpu_blocked() {
  Benchmarks all;
  for (const Stencil stencil : basic_stencils) {
    all.push_back(declare(cpu::blocked_runner, strategy_of(stencil, "basic")));
  }
  for (const Strategy& strategy : {strategy_of(Stencil::diffusion, "diffusion", "on-the-fly",
                                               "Three rows in registers, and all else recomputed"),
                                   strategy_of(Stencil::advection, "advection", "basic",
                                               "A chunk's columns climb together")}) {
    all.push_back(declare(cpu::blocked_runner, strategy));
  }
  return all;
}

} // namespace gbench::stencils
