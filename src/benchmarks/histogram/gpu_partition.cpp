#include "benchmarks/histogram/gpu_partition.hpp"

#include "benchmarks/arithmetic.hpp"
#include "benchmarks/histogram/released_partition.hpp"
#include "histogram/bucket_arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace gbench::histogram {

const Flag option::partition{
    {.name = "partition",
     .help = "Sort widely spread samples into buckets of bins, and count those",
     .when_unset = "true from 2^24 samples and four a bin, if shared memory holds only a bucket",
     .tries = {"[false,true]"}}};

const Integer option::buckets{{.name = "buckets",
                               .help = "Of --partition: a power of two",
                               .when_unset = "32, or as many as shared memory needs",
                               .minimum = partition::least_buckets,
                               .maximum = partition::most_buckets}};

const Integer option::chunk_size{
    {.name = "chunk-size",
     .unit = "samples",
     .help = "What --partition sorts before it counts, rounded up to whole tiles",
     .when_unset = "equal parts that fit the scratch memory",
     .minimum = 1,
     .maximum = 1 << 30}};

namespace {

using namespace partition;

constexpr std::uint64_t state_bytes = round_up(sizeof(State), alignof(ChunkState));

std::uint64_t tile_samples(const Problem& problem) {
  return tile_bytes / (problem.has_levels ? problem.type->bytes : sizeof(u16));
}

std::uint64_t all_tiles(const Problem& problem) {
  return std::max<std::uint64_t>(
      ceil_div(problem.sample_bytes() / 16, tile_samples(problem) * problem.type->bytes / 16), 1);
}

std::uint64_t places(const Problem& problem, std::uint64_t buckets) {
  if (!problem.has_levels) {
    return ceil_div(problem.slots(), buckets * line_slots) * line_slots;
  }
  return ceil_div<std::uint64_t>(problem.bins, buckets / problem.active_channels);
}

std::uint64_t counting_bytes(const Problem& problem, std::uint64_t buckets) {
  const std::uint64_t bins = places(problem, buckets);
  return sizeof(CountingMemory) + (padded_count_words(bins) * sizeof(u32)) +
         (problem.has_levels ? interpolation_bytes(problem, bins) : 0);
}

bool fits(const Problem& problem, std::uint64_t buckets, const DeviceInfo& device) {
  return (!problem.has_levels || buckets >= problem.active_channels) &&
         places(problem, buckets) <= 1U << 16U &&
         std::max(counting_bytes(problem, buckets), sizeof(SortingMemory)) <=
             device.max_shared_bytes;
}

std::uint64_t scratch_of_tile(std::uint64_t buckets) {
  return tile_bytes + ((buckets + 1) * sizeof(u16));
}

/// Each chunk ends by adding all its bins to the counts, so the fewer the better.
std::int64_t usual_chunk_size(const Point& point, const Problem& problem) {
  constexpr std::uint64_t other_scratch = 1 << 18;
  const std::uint64_t allowed =
      std::max(max_scratch_bytes, (problem.sample_bytes() / 4) + problem.count_bytes());
  const std::uint64_t most_tiles = std::min((allowed - table_of(point).bytes() - other_scratch) /
                                                scratch_of_tile(point.count(option::buckets)),
                                            (std::uint64_t{1} << 30U) / tile_samples(problem));
  const std::uint64_t chunks = ceil_div(all_tiles(problem), most_tiles);
  return static_cast<std::int64_t>(ceil_div(all_tiles(problem), chunks) * tile_samples(problem));
}

void choose_buckets(Point& point, const Problem& problem, const DeviceInfo& device) {
  // Fewer buckets would give longer runs, but each block would add more bins to the counts.
  std::uint64_t count = 32;
  while (count < most_buckets && !fits(problem, count, device)) {
    count *= 2;
  }
  count =
      static_cast<std::uint64_t>(point.choose(option::buckets, static_cast<std::int64_t>(count)));
  if (!std::has_single_bit(count)) {
    point.refuse(option::buckets, "it must be a power of two");
  }
  if (!fits(problem, count, device)) {
    point.refuse(option::partition,
                 fmt::format("{} buckets are too few for this GPU's {} bytes of shared memory",
                             count, device.max_shared_bytes));
  }
  point.choose(option::chunk_size, usual_chunk_size(point, problem));
}

Program buckets_program(const Point& point, const Problem& problem) {
  // No bin is looked up in the table, which is then not even built.
  Program program = binning_program("histogram/gpu_buckets.cu", {}, point,
                                    {.lookup = problem.has_levels ? Lookup::search : Lookup::even});
  program.constants.emplace_back("BUCKETS", point[option::buckets]);
  for (const char* name : {"histogram_probe", "histogram_sort", "histogram_count_buckets"}) {
    program.entry_points.push_back({name, "BucketArguments", sizeof(BucketArguments)});
  }
  return program;
}

Partition into_buckets(const Point& point) {
  const Problem problem(point);
  const std::uint64_t buckets = point.count(option::buckets);
  const std::uint64_t tiles = all_tiles(problem);
  const std::uint64_t chunk_tiles =
      std::min(ceil_div(point.count(option::chunk_size), tile_samples(problem)), tiles);
  const std::uint64_t chunks = ceil_div(tiles, chunk_tiles);
  const std::uint64_t header_bytes = state_bytes + (chunks * sizeof(ChunkState));
  const Program program = buckets_program(point, problem);

  const auto load = [=](Device& device, const Buffer& scratch) {
    const auto units = static_cast<u32>(device.info().units);
    const bool overlaps = device.info().has(Feature::dependent_launch);
    const Shape probing{.block = {sorting_threads, 1, 1}, .shared_bytes = sizeof(SortingMemory)};
    const Shape sorting{.grid = {2 * units, 1, 1},
                        .block = {sorting_threads, 1, 1},
                        .shared_bytes = sizeof(SortingMemory),
                        .dependent_launch = overlaps};
    const Shape counting{.grid = {units, 1, 1},
                         .block = {counting_threads, 1, 1},
                         .shared_bytes = static_cast<u32>(counting_bytes(problem, buckets)),
                         .dependent_launch = overlaps};
    return [=, probe = device.load(program, "histogram_probe"),
            sort = device.load(program, "histogram_sort"),
            count = device.load(program, "histogram_count_buckets")](HistogramArguments& histogram,
                                                                     const Prepare& prepare) {
      histogram.partition = reinterpret_cast<State*>(scratch.get());
      BucketArguments arguments{
          .histogram = histogram,
          .places = static_cast<u32>(places(problem, buckets)),
          .count_words = static_cast<u32>(padded_count_words(places(problem, buckets))),
          .chunks = static_cast<u32>(chunks),
          .chunk = reinterpret_cast<ChunkState*>(scratch.get() + state_bytes),
          .first_tile = 0,
          .tiles = 0,
          .starts =
              reinterpret_cast<u16*>(scratch.get() + header_bytes + (chunk_tiles * tile_bytes)),
          .sorted_tiles = scratch.get() + header_bytes};
      probe(probing, arguments);
      prepare(true);
      for (; arguments.first_tile < tiles; arguments.first_tile += chunk_tiles, ++arguments.chunk) {
        arguments.tiles =
            static_cast<u32>(std::min<u64>(chunk_tiles, tiles - arguments.first_tile));
        sort(sorting, arguments);
        count(counting, arguments);
      }
    };
  };
  return {program, round_up(header_bytes + (chunk_tiles * scratch_of_tile(buckets)), 16), load};
}

} // namespace

bool is_large_enough_to_partition(const Problem& problem) {
  return problem.pixels * problem.active_channels >=
         std::max(std::uint64_t{1} << 24U, 4 * problem.slots());
}

void choose_partition(Point& point, const Problem& problem, const DeviceInfo& device,
                      bool is_cached, bool has_global_table) {
  const bool is_released = has_released_partition(point);
  if (is_released) {
    choose_released_partition(point, problem, device, is_cached);
  } else if (is_cached || has_global_table) {
    const bool is_asked_for = point.has(option::buckets) || point.has(option::chunk_size);
    if (point.choose(option::partition, is_asked_for || (is_large_enough_to_partition(problem) &&
                                                         fits(problem, most_buckets, device)))) {
      choose_buckets(point, problem, device);
      return;
    }
  } else if (point.value_or(option::partition, false)) {
    point.refuse(option::partition, "it needs --private-counts cache, or --no-shared-table");
  }
  for (const Integer* unused : {&option::buckets, &option::chunk_size}) {
    point.refuse(*unused, is_released ? "the kernel in --kernel-dir has no such setting"
                                      : "it needs --partition");
  }
}

std::optional<Partition> partition_of(const Point& point) {
  if (!point.value_or(option::partition, false)) {
    return std::nullopt;
  }
  return has_released_partition(point) ? released_partition(point) : into_buckets(point);
}

} // namespace gbench::histogram
