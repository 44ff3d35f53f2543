#include "benchmarks/stencils/gpu.hpp"

#include "benchmarks/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gbench::stencils::gpu {

const Option<Tuple> block_size{{.name = "block-size",
                                .unit = "points",
                                .help = "The tile of points that a block of threads owns",
                                .when_unset = "chosen for the strategy",
                                .minimum = 1,
                                .maximum = 1 << 16,
                                .arity = 3,
                                .tries = {"[32-1024:*2]", "[1-64:*2]", "[1-8:*2]"}}};

const Option<Tuple> column_block_size{{.name = "block-size",
                                       .unit = "points",
                                       .help = "Columns, and threads, in a block along i and j",
                                       .when_unset = "chosen for the strategy",
                                       .minimum = 1,
                                       .maximum = 1 << 16,
                                       .arity = 2,
                                       .tries = {"[32-256:*2]", "[1-4:*2]"}}};

namespace {

const Text index_type{{.name = "index-type",
                       .help = "Type of offsets; C++ spellings such as std::ptrdiff_t work too",
                       .when_unset = "int32 where it reaches",
                       .choices = {{"int32", {"int", "i32", "int32_t", "std::int32_t"}},
                                   {"int64",
                                    {"long", "long long", "i64", "int64_t", "std::int64_t",
                                     "ptrdiff_t", "std::ptrdiff_t"}}}}};

const Flag constant_strides{{.name = "constant-strides",
                             .help = "Compile the strides in, and so each domain anew",
                             .when_unset = "true for diffusion from 2^24 points, except tuned",
                             .tries = {"[false,true]"}}};

const Text timers{
    {.name = "timers",
     .role = Role::measuring,
     .help =
         "Events around the launch, the host's clock, or on AMD the events of the launch itself",
     .fallback = "gpu",
     .choices = {{"gpu"}, {"wall"}, {"hip-ext"}}}};

/// HIP counts a grid's x in threads, in 32 bits.
constexpr Triple max_blocks{(1 << 22) - 1, 65535, 65535};

void check(Point& point, const Problem& problem, const Recipe& recipe, const DeviceInfo& device) {
  const Parameter& shape = point.has(block_size) ? block_size : column_block_size;
  const auto [x, y, z] = recipe.threads;
  if (x * y * z > device.max_block_threads || y > device.max_block[1] || z > device.max_block[2]) {
    point.refuse(shape,
                 fmt::format("that takes {} × {} × {} threads, and this GPU allows {} in all "
                             "and {} along z",
                             x, y, z, device.max_block_threads, device.max_block[2]));
  }
  if (recipe.shared_bytes > device.max_shared_bytes) {
    point.refuse(shape, fmt::format("that takes {} bytes of shared memory, and this GPU has {}",
                                    recipe.shared_bytes, device.max_shared_bytes));
  }
  // The last blocks reach past the domain's end, and must not wrap around.
  const bool fits = Storage(problem, point).allocation() < (std::int64_t{1} << 31U) - (1 << 17);
  if (point.choose(index_type, fits ? "int32" : "int64") == "int32" && !fits) {
    point.refuse(index_type, "it does not reach across these fields; use int64");
  }
  // Working out diffusion's 14 addresses costs some strategies a twentieth of their time. A brick
  // shares its own.
  point.choose(constant_strides, problem.stencil == Stencil::diffusion &&
                                     !point.has(bricks::band) && problem.points() >= 1 << 24);
  if (point[timers] == "hip-ext" && !device.has(Feature::launch_events)) {
    point.refuse(timers, "only HIP on an AMD GPU has that; use gpu");
  }
}

void complete(Program& program, const Point& point, const Problem& problem, const Recipe& recipe) {
  if (point[constant_strides]) {
    const auto [i, j, k] = Storage(problem, point).strides();
    program.constants.emplace_back("STRIDES", fmt::format("{}, {}, {}", i, j, k));
  }
  program.constants.insert(program.constants.end(),
                           {{"INDEX", point[index_type] == "int32" ? "i32" : "i64"},
                            {"THREADS", recipe.threads[0] * recipe.threads[1] * recipe.threads[2]},
                            {"BLOCK_I", recipe.tile[0]},
                            {"BLOCK_J", recipe.tile[1]},
                            {"BLOCK_K", recipe.tile[2]}});
}

void launch_in_parts(const Kernel& kernel, Shape shape, const Triple& blocks,
                     StencilArguments arguments) {
  const auto for_parts = [&](std::size_t dimension, const std::function<void()>& visit) {
    const std::int64_t most = max_blocks.at(dimension);
    for (std::int64_t first = 0; first < blocks.at(dimension); first += most) {
      arguments.first_block[dimension] = static_cast<u32>(first);
      shape.grid.at(dimension) = static_cast<u32>(std::min(most, blocks.at(dimension) - first));
      visit();
    }
  };
  for_parts(2, [&] { for_parts(1, [&] { for_parts(0, [&] { kernel(shape, arguments); }); }); });
}

Case make_case(const Kernel& kernel, const Point& point, const Problem& /*problem*/,
               const Recipe& recipe, Device& /*device*/, std::function<StencilArguments()> fields) {
  const auto [x, y, z] = recipe.threads;
  const Shape shape{.block = {static_cast<u32>(x), static_cast<u32>(y), static_cast<u32>(z)},
                    .shared_bytes = static_cast<u32>(recipe.shared_bytes),
                    .records_events = point[timers] == "hip-ext"};
  return {.launch = [=, blocks = recipe.blocks,
                     next = std::move(fields)] { launch_in_parts(kernel, shape, blocks, next()); },
          .timer = point[timers] == "wall" ? Timer::sync : Timer::device};
}

} // namespace

const Runner runner{.backend = "cuda-hip",
                    .device = DeviceKind::gpu,
                    .parameters = {&index_type, &constant_strides, &timers},
                    .check = check,
                    .complete = complete,
                    .make_case = make_case};

Triple blocks_over(const Problem& problem, const Triple& tile,
                   const std::array<std::size_t, 3>& order) {
  Triple blocks{};
  std::ranges::transform(order, blocks.begin(), [&](std::size_t axis) {
    return ceil_div(problem.size.at(axis), tile.at(axis));
  });
  return blocks;
}

} // namespace gbench::stencils::gpu
