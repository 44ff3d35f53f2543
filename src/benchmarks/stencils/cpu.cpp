#include "benchmarks/stencils/cpu.hpp"

#include "benchmarks/arithmetic.hpp"
#include "benchmarks/vector_width.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <bit>

namespace gbench::stencils::cpu {

const Option<Tuple> block_size{{.name = "block-size",
                                .unit = "points",
                                .help = "The tile of points that a thread takes at a time",
                                .when_unset = "chosen for the strategy and the domain",
                                .minimum = 1,
                                .maximum = 1e9,
                                .arity = 3,
                                .tries = {"[32-1024:*2]", "[1-128:*2]", "[1-8:*2]"}}};

const Option<Tuple> column_block_size{
    {.name = "block-size",
     .unit = "points",
     .help = "The columns that a thread takes at a time, along i and j",
     .when_unset = "chosen for the strategy and the domain",
     .minimum = 1,
     .maximum = 1e9,
     .arity = 2,
     .tries = {"[8-512:*2]", "[1-8:*2]"}}};

const Integer vector_size{{.name = "vector-size",
                           .unit = "elements",
                           .help = "Elements in an explicit vector: a power of two",
                           .when_unset = "the widest that the CPU has",
                           .minimum = 1,
                           .maximum = 64,
                           .tries = {"[2-16:*2]"}}};

const Flag streaming_stores{{.name = "streaming-stores",
                             .help = "Write results past the caches",
                             .when_unset = "true for an output beyond the caches, where it can be",
                             .tries = {"[false,true]"}}};

const Integer prefetch_bytes{{.name = "prefetch-distance",
                              .unit = "bytes",
                              .help = "How far ahead inputs are prefetched; 0 for not at all",
                              .when_unset = "chosen for fields beyond the caches",
                              .maximum = 1 << 20,
                              .placeholder = "BYTES",
                              .tries = {"[0,256,1024,4096]"}}};

namespace {

/// Returns the number of elements in a cache line, or in a vector if that is longer.
std::int64_t row_unit(const Point& point, const Problem& problem) {
  return std::max(line_bytes / problem.element_bytes(), point.value_or(vector_size, 1));
}

std::string why_no_streaming(const Point& point, const Problem& problem, const DeviceInfo& device,
                             std::size_t lane_axis, std::int64_t row_points) {
  if (!device.has(Feature::sse2) && !device.has(Feature::neon)) {
    return "this CPU has none";
  }
  if (lane_axis != problem.inner_axis() && !point.has(option::storage_block_size)) {
    return "this strategy writes along an axis that the layout does not make contiguous";
  }
  if (!point.has(vector_size)) {
    return row_points * problem.element_bytes() >= line_bytes
               ? ""
               : "they need rows of at least 64 bytes";
  }
  const std::int64_t bytes = point[vector_size] * problem.element_bytes();
  const std::int64_t alignment = point.value_or(field_option::alignment, line_bytes);
  if (bytes < 16 || alignment == 0 || alignment % bytes != 0) {
    return "they need vectors of at least 16 bytes, and an --alignment that is a multiple of that";
  }
  const bool whole_rows = row_points >= problem.size.at(lane_axis);
  return row_points >= point[vector_size] && (whole_rows || row_points % point[vector_size] == 0)
             ? ""
             : "they need a block whose rows are whole vectors";
}

void complete(Program& program, const Point& point, const Problem& /*problem*/,
              const Recipe& /*recipe*/) {
  program.constants.insert(program.constants.end(),
                           {{"INDEX", "i64"},
                            {"VECTOR_SIZE", point.value_or(vector_size, 0)},
                            {"STREAMING_STORES", point[streaming_stores]}});
  // Without the first, the flux limiter's comparison keeps loops from being vectorised.
  program.flags = {"-fno-trapping-math", "-ffp-contract=fast", "-Wno-psabi"};
}

Case make_case(const Kernel& kernel, const Point& point, const Problem& /*problem*/,
               const Recipe& recipe, Device& device, std::function<StencilArguments()> fields) {
  const auto own_bytes = static_cast<u64>(round_up(recipe.thread_scratch_bytes + 1, page_bytes));
  const Buffer scratch =
      device.allocate(own_bytes * point.count(options::threads), HugePages::transparent);
  return {.launch = [=, tile = recipe.tile, next = std::move(fields)] {
    StencilArguments arguments = next();
    std::ranges::copy(tile, std::begin(arguments.tile));
    arguments.scratch = scratch.get();
    arguments.thread_scratch_bytes = own_bytes;
    kernel(Shape{}, arguments);
  }};
}

Runner runner_named(const std::string& backend) {
  return {.backend = backend,
          .device = DeviceKind::cpu,
          .parameters = {&streaming_stores, &options::perf_counter},
          .complete = complete,
          .make_case = make_case,
          .columns = {{.name = "counter"}}};
}

} // namespace

const Runner runner = runner_named("openmp");
const Runner blocked_runner = runner_named("openmp-blocked");

void choose_vectors(Point& point, const Problem& problem, const DeviceInfo& device,
                    bool contiguous) {
  point.choose(vector_size,
               contiguous ? widest_vector_bytes(device, true) / problem.element_bytes() : 1);
  if (!std::has_single_bit(point.count(vector_size))) {
    point.refuse(vector_size, "a vector's size is a power of two");
  }
  point.choose(field_option::alignment,
               std::max(line_bytes, point[vector_size] * problem.element_bytes()));
}

void choose_streaming(Point& point, const Problem& problem, const DeviceInfo& device,
                      std::size_t lane_axis, std::int64_t row_points) {
  const std::string why_invalid = why_no_streaming(point, problem, device, lane_axis, row_points);
  // Advection has read its line already, so a streaming store saves it nothing.
  const bool is_faster = problem.stencil != Stencil::advection &&
                         row_points * problem.element_bytes() >= line_bytes &&
                         exceeds_caches(problem, device);
  if (point.choose(streaming_stores, is_faster && why_invalid.empty()) && !why_invalid.empty()) {
    point.refuse(streaming_stores, why_invalid);
  }
}

bool exceeds_caches(const Problem& problem, const DeviceInfo& device) {
  // A server's last-level cache can be far larger than what its cores in use can keep there.
  const std::uint64_t cache =
      std::min(device.last_level_cache_bytes, static_cast<std::uint64_t>(device.units) << 22U);
  return static_cast<std::uint64_t>(2 * problem.points()) * problem.type.bytes > cache;
}

std::int64_t choose_tile(Point& point, const Problem& problem, std::size_t lane_axis,
                         std::int64_t max_row, std::size_t across, std::int64_t rows) {
  const Option<Tuple>& option =
      problem.stencil == Stencil::advection ? column_block_size : block_size;
  const std::int64_t unit = row_unit(point, problem);
  const std::int64_t length = problem.size.at(lane_axis);
  Tuple tile(static_cast<std::size_t>(option.arity), 1);
  // The parts are equal, since each thread gets as many tiles as the next.
  tile[lane_axis] = round_up(ceil_div(length, ceil_div(length, max_row)), unit);
  tile[across] = ceil_div(problem.size.at(across), ceil_div(problem.size.at(across), rows));
  return point.choose(option, tile)[lane_axis];
}

Recipe recipe_of(const std::string& file, const Point& point, const Problem& problem,
                 std::size_t lane_axis) {
  Recipe recipe{
      .file = file + ".cpp",
      .constants = {{"LANE_AXIS", static_cast<std::int64_t>(lane_axis)}},
      .tile = triple_of(point.value_or(block_size, point.value_or(column_block_size, {1, 1})))};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    recipe.tile.at(axis) = std::min(recipe.tile.at(axis), problem.size.at(axis));
  }
  recipe.divided_axis = 2;
  if (problem.stencil == Stencil::advection) {
    recipe.tile[2] = problem.size[2];
    recipe.divided_axis = 1 - lane_axis;
  }
  return recipe;
}

std::int64_t buffer_bytes(const Point& point, const Problem& problem, std::int64_t rows,
                          std::int64_t width) {
  const std::int64_t unit = row_unit(point, problem);
  return rows * (round_up(width, unit) + (2 * unit)) * problem.element_bytes();
}

std::int64_t climb_bytes(const Point& point, const Problem& problem, std::int64_t columns) {
  // A column needs two coefficients a level, and eight numbers for the sweep and the solution.
  return buffer_bytes(point, problem, 1,
                      round_up(columns, point.value_or(vector_size, 1)) *
                          ((2 * problem.size[2]) + 8));
}

} // namespace gbench::stencils::cpu
