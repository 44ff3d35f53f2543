#include "benchmarks/arithmetic.hpp"
#include "benchmarks/stencils/gpu.hpp"
#include "benchmarks/stencils/stencils.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace gbench::stencils {
namespace gpu {

const Option<Tuple> bricks::threads_per_block{
    {.name = "threads-per-block",
     .help = "Threads that share a block's tile, along each axis; 0 for one a point",
     .when_unset = "one a point, or one a brick of adjacent points",
     .maximum = 1024,
     .arity = 3,
     .tries = {"[32-256:*2]", "[1-8:*2]", "[1-4:*2]"}}};

const Integer bricks::band{
    {.name = "band",
     .unit = "blocks",
     .help = "Blocks of rows that go through all planes before the next; 0 for plane after plane",
     .when_unset = "some 2 MB of a plane, if the stencil reaches into other planes",
     .maximum = 1 << 20}};

namespace {

using bricks::threads_per_block;

const Text basic_loop{
    {.name = "loop",
     .help = "One flat range with the halo in it; the interior; or bricks of adjacent points",
     .when_unset = "3D-vec, unless a block size is given",
     .choices = {{"1D"}, {"3D"}, {"3D-vec"}},
     .tries = {"[1D,3D,3D-vec]"}}};

const Text diffusion_loop{{.name = "loop",
                           .help = "One flat range with the halo in it, or the interior",
                           .when_unset = "3D",
                           .choices = {{"1D"}, {"3D"}},
                           .tries = {"[1D,3D]"}}};

/// More would not fit a thread's registers.
constexpr std::int64_t max_brick_points = 64;

constexpr std::int64_t sector_bytes = 32;
constexpr std::int64_t band_bytes = 2'400'000;

/// From the order of the strides to that of the axes.
Tuple by_axis(const Problem& problem, const Triple& by_stride) {
  Tuple values(3);
  for (std::size_t rank = 0; rank < 3; ++rank) {
    values[problem.order.at(rank)] = by_stride.at(rank);
  }
  return values;
}

std::int64_t power_of_two_from(std::int64_t count) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(count)));
}

/// Cuts a row into equal parts of at most `most` vectors, which end at multiples of 64 bytes.
std::int64_t narrow_row_threads(std::int64_t vectors, std::int64_t most) {
  return vectors <= most ? vectors : round_up(ceil_div(vectors, ceil_div(vectors, most)), 4);
}

/// Replaces zeros by one thread for each `brick` of the tile.
void resolve_threads(Point& point, const Tuple& brick) {
  const Tuple tile = point[block_size];
  Tuple threads = point.value_or(threads_per_block, {0, 0, 0});
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (threads[axis] > tile[axis]) {
      point.refuse(threads_per_block,
                   "no more threads than points fit a block; raise --block-size");
    }
    const std::int64_t fitting = std::min(brick[axis], tile[axis] & -tile[axis]);
    threads[axis] = threads[axis] > 0 ? threads[axis] : tile[axis] / fitting;
  }
  point.set(threads_per_block, threads);
}

/// A tile for the threads that the user gave, or else for `otherwise`.
void choose_tile(Point& point, const Tuple& otherwise, const Tuple& brick) {
  Tuple tile = point.value_or(threads_per_block, otherwise);
  if (std::ranges::count(tile, 0) == 3) {
    tile = otherwise;
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    tile[axis] = std::max<std::int64_t>(tile[axis], 1) * brick[axis];
  }
  point.choose(block_size, tile);
  resolve_threads(point, brick);
}

Recipe loop_recipe(const std::string& file, const Point& point, const Problem& problem) {
  const Triple threads = triple_of(point[threads_per_block]);
  const Triple tile = triple_of(point[block_size]);
  return {.file = file,
          .constants = {{"THREADS_I", threads[0]},
                        {"THREADS_J", threads[1]},
                        {"THREADS_K", threads[2]}},
          .tile = tile,
          .threads = {threads[0] * threads[1] * threads[2], 1, 1},
          .blocks = blocks_over(problem, tile, problem.order)};
}

Recipe flat_recipe(const Point& point, const Problem& problem) {
  Recipe recipe = loop_recipe("gpu/loop_1d.cu", point, problem);
  const auto* const longest = std::ranges::max_element(recipe.tile);
  recipe.needs.writes_flat_range = problem.stencil != Stencil::empty;
  recipe.threads = triple_of(point[threads_per_block]);
  recipe.blocks = {1, 1, 1};
  recipe.blocks.at(static_cast<std::size_t>(longest - recipe.tile.begin())) =
      ceil_div(Storage(problem, point).flat_size(), *longest);
  return recipe;
}

Strategy loop_strategy(Stencil stencil, const Text& loop) {
  const auto tune = [&loop](Point& point, const Problem& problem, const DeviceInfo& device) {
    // A block size alone means what it means to sbench.
    const bool typed = point.has(block_size);
    const bool is_flat = typed && std::ranges::count(point[block_size], 1) >= 2;
    const std::string fastest = &loop == &basic_loop && !typed ? "3D-vec" : "3D";
    const std::string kind = point.choose(loop, is_flat ? "1D" : fastest);
    if (kind == "3D-vec") {
      bricks::tune(point, problem, device);
      return;
    }
    point.refuse(bricks::band, "only --loop 3D-vec has bands");
    const Triple threads =
        problem.stencil == Stencil::diffusion ? Triple{32, 8, 1} : Triple{128, 4, 1};
    choose_tile(point, kind == "1D" ? Tuple{512, 1, 1} : by_axis(problem, threads), {1, 1, 1});
    if (kind == "1D" && std::ranges::count(point[block_size], 1) < 2) {
      point.refuse(block_size, "with --loop 1D only one of the three may differ from 1");
    }
  };
  const auto recipe = [&loop](const Point& point, const Problem& problem) {
    if (point[loop] == "3D-vec") {
      return bricks::recipe(point, problem);
    }
    return point[loop] == "1D" ? flat_recipe(point, problem)
                               : loop_recipe("gpu/loop_3d.cu", point, problem);
  };
  return {.stencil = stencil,
          .parameters = &loop == &basic_loop
                            ? Parameters{&loop, &block_size, &threads_per_block, &bricks::band}
                            : Parameters{&loop, &block_size, &threads_per_block},
          .tune = tune,
          .recipe = recipe};
}

void check_bricks(const Point& point, const Problem& problem) {
  const std::int64_t lanes = 16 / problem.element_bytes();
  std::int64_t points = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t tile = point[block_size][axis];
    const std::int64_t threads = point[threads_per_block][axis];
    points *= tile / threads;
    if (tile % threads != 0 || (axis == problem.inner_axis() && lanes % (tile / threads) != 0) ||
        points > max_brick_points) {
      point.refuse(threads_per_block,
                   fmt::format("they must divide the block into bricks of at most {} points, whose "
                               "contiguous side divides 16 bytes",
                               max_brick_points));
    }
  }
}

} // namespace

void bricks::tune(Point& point, const Problem& problem, const DeviceInfo& /*device*/) {
  const auto has_neighbours = [&](std::size_t rank) {
    return ((problem.axes >> problem.order.at(rank)) & 1U) != 0;
  };
  const std::int64_t lanes = 16 / problem.element_bytes();
  // Rows then end in the sector where the next begins, and no byte is fetched in vain.
  const std::int64_t sector = problem.stencil == Stencil::diffusion ? 64 : 32;
  const bool has_only_other_rows = has_neighbours(1) && has_neighbours(2) && !has_neighbours(0);
  point.choose(field_option::alignment, problem.axes == 0 || has_only_other_rows ? 128 : sector);
  const bool is_diffusion = problem.stencil == Stencil::diffusion;
  const std::int64_t rows = is_diffusion ? 4 : 2;
  const Triple brick{lanes, has_neighbours(1) ? rows : 1,
                     has_neighbours(2) && std::popcount(problem.axes) > 1 ? 2 : 1};
  // The more registers a thread takes, the smaller the block that fills a multiprocessor best.
  const std::int64_t light_threads = brick[1] == 1 ? 512 : 256;
  const std::int64_t threads = is_diffusion ? 128 : light_threads;
  const std::int64_t width = problem.size.at(problem.order[0]);
  const std::int64_t along_row = std::min(power_of_two_from(ceil_div(width, lanes)), threads / 2);
  if (has_only_other_rows) {
    // A row needs nothing from beside it, so the tile is made as square as it can be across rows.
    choose_tile(point,
                by_axis(problem,
                        {narrow_row_threads(ceil_div(width, lanes), is_diffusion ? 16 : 32), 4, 2}),
                by_axis(problem, {lanes, 2, rows}));
  } else {
    choose_tile(point, by_axis(problem, {along_row, threads / along_row, 1}),
                by_axis(problem, brick));
  }

  // Larger planes would have left the cache by the time that their neighbours need them.
  const std::int64_t height = problem.size.at(problem.order[1]);
  const std::int64_t bands = ceil_div(width * height * problem.element_bytes(), band_bytes);
  const std::int64_t band_blocks = ceil_div(height, bands * point[block_size][problem.order[1]]);
  point.choose(band, has_neighbours(2) && bands > 1 ? band_blocks : 0);

  check_bricks(point, problem);
}

Recipe bricks::recipe(const Point& point, const Problem& problem) {
  Recipe recipe = loop_recipe("gpu/loop_3d_vec.cu", point, problem);
  const std::size_t inner = problem.inner_axis();
  const std::int64_t bytes =
      recipe.tile.at(inner) / point[threads_per_block][inner] * problem.element_bytes();
  recipe.constants.emplace_back("ALIGNED", point[field_option::alignment] > 0 &&
                                               point[field_option::alignment] % bytes == 0);
  const std::int64_t alignment = point[field_option::alignment];
  const bool is_ragged = alignment > 0 && alignment % sector_bytes == 0 &&
                         problem.size.at(inner) * problem.element_bytes() % sector_bytes != 0;
  // Diffusion loses more by the registers that this takes than it gains.
  recipe.constants.emplace_back("RAGGED", is_ragged && problem.stencil != Stencil::diffusion);
  recipe.constants.emplace_back("BAND", point[band]);
  if (const auto [x, rows, planes] = recipe.blocks; point[band] > 0) {
    recipe.blocks = {x, point[band] * planes, ceil_div(rows, point[band])};
  }
  return recipe;
}

} // namespace gpu

Benchmarks gpu_loops() {
  Benchmarks all{declare(gpu::runner, gpu::loop_strategy(Stencil::empty, gpu::basic_loop))};
  for (const Stencil stencil : basic_stencils) {
    Strategy strategy = gpu::loop_strategy(stencil, gpu::basic_loop);
    if (stencil == Stencil::laplacian) {
      strategy.smoke_tests = {"--along-z --loop [1D,3D,3D-vec]"};
    }
    all.push_back(declare(gpu::runner, strategy));
  }
  Strategy diffusion = gpu::loop_strategy(Stencil::diffusion, gpu::diffusion_loop);
  diffusion.name = "on-the-fly";
  diffusion.summary = "Each thread works out its point from 13 inputs in global memory";
  diffusion.smoke_tests = {"--constant-strides"};
  all.push_back(declare(gpu::runner, diffusion));
  return all;
}

} // namespace gbench::stencils
