#include "benchmarks/stencils/gpu.hpp"
#include "benchmarks/stencils/stencils.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gbench::stencils {
namespace {

using gpu::block_size;

/// A strategy in which a block takes one tile, with x along i.
struct Tiled {
  std::string name;
  std::string summary;
  /// An i of 0 stands for a warp less the rim, which is then the only width allowed.
  Triple default_tile;
  std::function<Triple(const Triple&)> threads;
  std::function<std::int64_t(const Triple&)> shared_elements = [](const Triple&) { return 0; };
  /// Returns why the strategy cannot use a tile, or nothing.
  std::function<std::string(const Triple&)> why_invalid = [](const Triple&) { return ""; };
};

std::int64_t plane_elements(const Triple& tile, std::int64_t rim) {
  return (tile[0] + (2 * rim)) * (tile[1] + (2 * rim));
}

std::int64_t brick_elements(const Triple& tile) {
  return plane_elements(tile, 2) * tile[2];
}

Triple scanning_threads_with_rim(const Triple& tile) {
  return {tile[0] + 4, 1, tile[2]};
}

std::vector<Tiled> tiled_strategies() {
  return {
      {.name = "classic",
       .summary = "Laplacian and fluxes in shared memory, between barriers",
       .default_tile = {32, 12, 1},
       .threads = [](const Triple& tile) { return Triple{tile[0], tile[1] + 4, 1}; },
       .shared_elements = [](const Triple& tile) { return 3 * plane_elements(tile, 1); },
       .why_invalid =
           [](const Triple& tile) {
             return tile[0] >= tile[1] + 2
                        ? ""
                        : "a row of threads serves a rim, so it needs bx >= by + 2";
           }},
      {.name = "on-the-fly-incache",
       .summary = "The input in shared memory, and all else recomputed",
       .default_tile = {32, 8, 1},
       .threads = [](const Triple& tile) { return Triple{tile[0], tile[1] + 6, 1}; },
       .shared_elements = [](const Triple& tile) { return plane_elements(tile, 2); },
       .why_invalid =
           [](const Triple& tile) {
             return tile[0] >= 2 * (tile[1] + 4)
                        ? ""
                        : "a row of threads serves a rim, so it needs bx >= 2 (by + 4)";
           }},
      {.name = "j-scan-otf",
       .summary = "Each thread walks along j with a window in registers",
       .default_tile = {128, 4, 1},
       .threads = [](const Triple& tile) { return Triple{tile[0], 1, tile[2]}; }},
      {.name = "j-scan-otf-incache",
       .summary = "Each thread walks along j through an input in shared memory",
       .default_tile = {128, 4, 1},
       .threads = scanning_threads_with_rim,
       .shared_elements = brick_elements},
      {.name = "j-scan-shared-mem",
       .summary = "A block walks along j over rolling rows in shared memory",
       .default_tile = {256, 32, 1},
       .threads = scanning_threads_with_rim,
       .shared_elements = [](const Triple& tile) { return 6 * (tile[0] + 4) * tile[2]; }},
      {.name = "j-scan-shuffle",
       .summary = "A warp walks along j, with neighbours by shuffles",
       .default_tile = {0, 8, 2},
       .threads = scanning_threads_with_rim},
      {.name = "j-scan-shuffle-incache",
       .summary = "A warp walks along j, with its input in shared memory",
       .default_tile = {0, 8, 2},
       .threads = scanning_threads_with_rim,
       .shared_elements = brick_elements},
      {.name = "j-scan-shuffle-systolic",
       .summary = "Four passes in which data moves only to higher lanes",
       .default_tile = {0, 4, 3},
       .threads = scanning_threads_with_rim,
       .why_invalid =
           [](const Triple& tile) {
             return tile[1] <= 128 ? ""
                                   : "its passes are unrolled into registers, so by is at most 128";
           }},
  };
}

Strategy strategy_of(const Tiled& tiled) {
  const auto tune = [tiled](Point& point, const Problem& /*problem*/, const DeviceInfo& device) {
    const auto [i, j, k] = tiled.default_tile;
    const std::int64_t strip = std::max(device.warp_size, 32) - 4;
    const Triple tile = triple_of(point.choose(block_size, {i == 0 ? strip : i, j, k}));
    if (i == 0 && tile[0] != strip && device.warp_size != 0) {
      point.refuse(block_size,
                   fmt::format("a warp covers a strip and its rim, so bx is {} here", strip));
    }
    if (const std::string why_invalid = tiled.why_invalid(tile); !why_invalid.empty()) {
      point.refuse(block_size, why_invalid);
    }
  };
  const auto recipe = [tiled](const Point& point, const Problem& problem) {
    const Triple tile = triple_of(point[block_size]);
    std::string file = tiled.name;
    std::ranges::replace(file, '-', '_');
    return Recipe{.file = fmt::format("gpu/diffusion/{}.cu", file),
                  .tile = tile,
                  .threads = tiled.threads(tile),
                  .blocks = gpu::blocks_over(problem, tile),
                  .shared_bytes = tiled.shared_elements(tile) * problem.element_bytes()};
  };
  return {Stencil::diffusion, tiled.name, tiled.summary, {&block_size}, tune, recipe};
}

} // namespace

Benchmarks gpu_diffusion() {
  Benchmarks all;
  for (const Tiled& tiled : tiled_strategies()) {
    all.push_back(declare(gpu::runner, strategy_of(tiled)));
  }
  all.push_back(
      declare(gpu::runner,
              {.stencil = Stencil::diffusion,
               .name = "tuned",
               .summary = "Each thread takes 16 bytes of several rows, in registers",
               .parameters = {&block_size, &gpu::bricks::threads_per_block, &gpu::bricks::band},
               .tune = gpu::bricks::tune,
               .recipe = gpu::bricks::recipe}));
  return all;
}

} // namespace gbench::stencils
