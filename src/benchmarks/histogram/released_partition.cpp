#include "benchmarks/histogram/released_partition.hpp"

#include "benchmarks/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gbench::histogram {
namespace {

const std::string released_file = "histogram/gpu_partition.cu";

// These are the values in that release's partition_arguments.hpp.
constexpr u32 threads = 512;
constexpr u32 buffers = 3;
constexpr u32 tile_samples = 128 * 128;
constexpr u32 tile_bytes = 128 * 144 * 2;
constexpr u32 sorting_bytes = tile_bytes + (4 * (128 + 32));
constexpr u32 task_tiles = 2;
constexpr u64 state_bytes = 2048;

std::uint32_t bucket_places(const Problem& problem) {
  return static_cast<std::uint32_t>(ceil_div(problem.slots(), 4096) * 32);
}

std::uint32_t shared_bytes(const Problem& problem) {
  return std::max(4 * (bucket_places(problem) + 1), sorting_bytes);
}

std::uint32_t chunk_tiles(const Point& point, const Problem& problem) {
  constexpr std::uint64_t least_chunks = 4;
  constexpr std::uint64_t other_scratch = 1 << 16;
  const std::uint64_t room =
      (max_scratch_bytes - table_of(point).bytes() - other_scratch) / buffers / tile_bytes;
  const std::uint64_t tiles = problem.pixels * problem.active_channels / tile_samples;
  return static_cast<std::uint32_t>(
      std::max<std::uint64_t>(std::min(room, tiles / least_chunks) / task_tiles, 1) * task_tiles);
}

} // namespace

bool has_released_partition(const Point& point) {
  return keeps_earlier_kernel(point, released_file, "histogram/gpu_buckets.cu");
}

void choose_released_partition(Point& point, const Problem& problem, const DeviceInfo& device,
                               bool is_cached) {
  if (!is_cached) {
    if (point.value_or(option::partition, false)) {
      point.refuse(option::partition, "it needs --private-counts cache");
    }
    return;
  }
  // A place in a bucket has 16 bits, and one value means none.
  const bool fits =
      shared_bytes(problem) <= std::min<std::uint64_t>(device.max_shared_bytes, 4 * 0xFFFFULL);
  if (point.choose(option::partition, fits && is_large_enough_to_partition(problem)) && !fits) {
    point.refuse(option::partition,
                 fmt::format("a bucket needs {} bytes of shared memory, and this GPU has {}",
                             shared_bytes(problem), device.max_shared_bytes));
  }
}

Partition released_partition(const Point& point) {
  const Problem problem(point);
  const u32 tiles = chunk_tiles(point, problem);
  Program program = binning_program(released_file, {"histogram_probe", "histogram_partition"},
                                    point, table_of(point));
  program.constants.emplace_back("STORE_HINT_NAME",
                                 problem.count_bytes() > 3'000'000 ? "streaming" : "plain");
  const auto load = [=](Device& device, const Buffer& scratch) {
    const Shape probing{.block = {threads, 1, 1},
                        .shared_bytes = tile_bytes,
                        .dependent_launch = device.info().has(Feature::dependent_launch)};
    Shape sorting = probing;
    sorting.shared_bytes = shared_bytes(problem);
    sorting.grid[0] = 2 * static_cast<u32>(device.info().units);
    return [=, probe = device.load(program, "histogram_probe"),
            sort = device.load(program, "histogram_partition")](HistogramArguments& arguments,
                                                                const Prepare& prepare) {
      prepare(false);
      arguments.partition = reinterpret_cast<partition::State*>(scratch.get());
      arguments.chunk_tiles = tiles;
      arguments.bucket_places = bucket_places(problem);
      probe(probing, arguments);
      sort(sorting, arguments);
    };
  };
  return {program, state_bytes + (u64{buffers} * tiles * tile_bytes), load};
}

} // namespace gbench::histogram
