#include "benchmarks/arithmetic.hpp"
#include "benchmarks/histogram/binning.hpp"
#include "benchmarks/histogram/cases.hpp"
#include "benchmarks/histogram/gpu_partition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace gbench::histogram {
namespace {

const Text private_counts{
    {.name = "private-counts",
     .help = "How a block counts in shared memory: every bin, or a cache of the frequent ones",
     .when_unset = "the widest counters that fit",
     .choices = {{"32-bit"}, {"16-bit"}, {"8-bit"}, {"cache"}},
     .tries = {"[32-bit,16-bit,8-bit,cache]"}}};

const Integer copies{
    {.name = "copies",
     .help = "Sets of 32-bit private counts that a block's lanes divide: a power of two",
     .when_unset = "up to 32, in 96 KiB",
     .minimum = 1,
     .maximum = 32,
     .tries = {"[1-32:*2]"}}};

const Flag padded{{.name = "padded-counts",
                   .help = "Leave out a word after each 32 private counts, against bank conflicts",
                   .when_unset = "true for up to 4 copies of 32-bit counts, if there is room",
                   .tries = {"[false,true]"}}};

const Flag shared_table{{.name = "shared-table",
                         .help = "Copy the table to each block's shared memory",
                         .when_unset = "true if it fits, and the input repays it",
                         .tries = {"[false,true]"}}};

const Integer block_size{{.name = "block-size",
                          .unit = "threads",
                          .help = "Threads in a block",
                          .when_unset = "1024, or fewer for a small input",
                          .minimum = 32,
                          .tries = {"[128-1024:*2]"}}};

const Integer unroll_factor{{.name = "unroll-factor",
                             .help = "Loads of 16 bytes that a thread has in flight",
                             .when_unset = "chosen for the size",
                             .minimum = 1,
                             .maximum = 8,
                             .tries = {"[1-8:*2]"}}};

const Integer blocks{{.name = "blocks",
                      .help = "Blocks in the grid",
                      .when_unset = "one for each multiprocessor",
                      .minimum = 1,
                      .maximum = 1 << 20,
                      .tries = {"[64-1024:*2]"}}};

const Flag queued{
    {.name = "queued",
     .help = "Warps take their tiles from queues; otherwise in fixed turns",
     .when_unset =
         "true from 64 MiB of samples to 2^32 elements, unless fast memory would wait for them",
     .tries = {"[false,true]"}}};

constexpr std::uint64_t all_queues_bytes = 32 * queue_bytes;

std::uint64_t private_slots(const Problem& problem) {
  return counts_values(problem) ? std::uint64_t{byte_values} * problem.active_channels
                                : problem.slots();
}

std::uint64_t counter_bytes(const Problem& problem, const std::string& width) {
  // The 8-bit counts lie in rows of 128.
  return round_up(private_slots(problem) * std::stoul(width) / 8, width == "8-bit" ? 128 : 16);
}

std::uint64_t samples_per_block(const Point& point, const Problem& problem) {
  return ceil_div(problem.pixels * problem.active_channels, point.count(blocks));
}

std::uint64_t shared_table_bytes(const Point& point) {
  const Table table = table_of(point);
  if (table.lookup == Lookup::interpolation) {
    const Problem problem(point);
    return interpolation_bytes(problem, problem.bins);
  }
  return point.value_or(shared_table, false) ? table.bytes() : 0;
}

std::uint64_t padded_bytes(const Point& point, const Problem& problem) {
  return padded_count_words(private_slots(problem)) * sizeof(u32) * point.count(copies);
}

std::uint64_t tally_bytes(const Point& point, const Problem& problem, const DeviceInfo& device) {
  if (point.value_or(padded, false)) {
    return padded_bytes(point, problem);
  }
  if (point[private_counts] == "8-bit") {
    const std::uint64_t bytes = counter_bytes(problem, "8-bit");
    const std::uint64_t with_overflows = bytes + (2 * sizeof(u32) * overflow_lines);
    return with_overflows + shared_table_bytes(point) <= device.max_shared_bytes ? with_overflows
                                                                                 : bytes;
  }
  if (point[private_counts] != "cache") {
    return counter_bytes(problem, point[private_counts]) *
           static_cast<std::uint64_t>(point.value_or(copies, 1));
  }
  const std::uint64_t room =
      device.max_shared_bytes -
      std::min<std::uint64_t>(device.max_shared_bytes, shared_table_bytes(point));
  return std::bit_floor(
      std::max<std::uint64_t>(std::min(room, 8 * samples_per_block(point, problem)), 64));
}

/// An interpolation is built in the place of the private counts. A cache needs a power of two.
std::uint64_t private_bytes(const Point& point, const Problem& problem, const DeviceInfo& device) {
  const std::uint64_t least =
      table_of(point).lookup == Lookup::interpolation ? interpolation_workspace_bytes : 0;
  return std::max(tally_bytes(point, problem, device),
                  point[private_counts] == "cache" ? std::bit_ceil(least) : least);
}

void choose_shape(Point& point, const Problem& problem, const DeviceInfo& device) {
  const std::uint64_t vectors = ceil_div(problem.sample_bytes(), 16);
  const std::int64_t limit = device.max_block_threads;
  if (point.choose(block_size, std::min<std::int64_t>(vectors > 1U << 16U ? 1024 : 256, limit)) >
      limit) {
    point.refuse(block_size, fmt::format("this GPU allows {} threads", limit));
  }
  if (point[block_size] % std::max(device.warp_size, 32) != 0) {
    point.refuse(block_size, "a block is made of whole warps");
  }
  // Two loads in flight keep the addresses closest together; a thread with more to do needs four.
  const bool light =
      counts_values(problem) ||
      (!problem.has_levels && counter_bytes(problem, "32-bit") <= device.max_shared_bytes);
  // Faster memory than this needs four too, and would have to wait for the queues.
  const bool outruns_queues = light && device.peak_bytes_per_second > 3.5e12;
  const std::int64_t depth = light && !outruns_queues ? 2 : 4;
  point.choose(unroll_factor, vectors > 1U << 19U ? depth : 1);

  const std::uint64_t tiles =
      ceil_div(vectors, point.count(block_size) * point.count(unroll_factor));
  // A block's 32-bit counts must not overflow.
  const std::uint64_t fewest = ceil_div(problem.pixels, std::uint64_t{1} << 31U);
  const std::uint64_t resident = std::min(tiles, static_cast<std::uint64_t>(device.units));
  point.choose(blocks, static_cast<std::int64_t>(std::max(resident, fewest)));
  if (point.count(blocks) < fewest) {
    point.refuse(blocks, fmt::format("so many elements need at least {}", fewest));
  }
  const bool may_queue = problem.pixels < std::uint64_t{1} << 32U;
  if (point.choose(queued, may_queue && vectors >= 1U << 22U && !outruns_queues) && !may_queue) {
    point.refuse(queued, "one block could then get more samples than its counts hold");
  }
}

void choose_shared_table(Point& point, const Problem& problem, const DeviceInfo& device) {
  const std::uint64_t samples = samples_per_block(point, problem);
  const Table table = table_of(point);
  if (table.entries == 0) {
    point.refuse(shared_table, table.lookup == Lookup::interpolation
                                   ? "an interpolation is always in shared memory"
                                   : "bytes are counted by value, and need no table");
  } else {
    const std::string width = point.value_or(private_counts, "8-bit");
    const std::uint64_t least = width == "cache"
                                    ? 1024
                                    : counter_bytes(problem, point.has(copies) ? "32-bit" : width) *
                                          static_cast<std::uint64_t>(point.value_or(copies, 1));
    point.choose(shared_table,
                 table.entries <= samples && table.bytes() + least <= device.max_shared_bytes);
  }
}

void choose_counting(Point& point, const Problem& problem, const DeviceInfo& device) {
  if (point.value_or(option::partition, false) && !point.has(copies)) {
    point.choose(private_counts, "cache");
  }
  choose_shared_table(point, problem, device);
  const std::uint64_t samples = samples_per_block(point, problem);
  const auto fits = [&](std::uint64_t bytes) {
    return bytes + shared_table_bytes(point) <= device.max_shared_bytes;
  };
  // Counters that far outnumber a block's samples cost more to clear and read than they save.
  const bool dense = counts_values(problem) || private_slots(problem) <= 4 * samples;
  for (const char* width : {"32-bit", "16-bit", "8-bit"}) {
    if (point.has(copies) || (dense && fits(counter_bytes(problem, width)))) {
      point.choose(private_counts, width);
    }
  }
  if (point.choose(private_counts, "cache") == "32-bit") {
    const std::uint64_t room = std::min<std::uint64_t>(samples, std::uint64_t{96} * 1024);
    std::uint64_t count = 32;
    while (count > 1 && (count * counter_bytes(problem, "32-bit") > room ||
                         !fits(count * counter_bytes(problem, "32-bit")))) {
      count /= 2;
    }
    point.choose(copies, static_cast<std::int64_t>(count));
    if (!std::has_single_bit(point.count(copies))) {
      point.refuse(copies, "it must be a power of two");
    }
    if (keeps_earlier_kernel(point, "histogram/gpu_tallies.hpp", "histogram/interpolation.hpp")) {
      point.refuse(padded, "the kernel in --kernel-dir has no such setting");
    } else {
      point.choose(padded, point[copies] <= 4 && private_slots(problem) > 1024 &&
                               fits(padded_bytes(point, problem)));
    }
  } else {
    point.refuse(padded, "only 32-bit private counts are padded");
    point.refuse(copies, "only 32-bit private counts have copies");
    check_byte_counts(point, problem, private_counts);
  }
  if (!fits(private_bytes(point, problem, device))) {
    point.refuse(private_counts,
                 fmt::format("with its copies and table, that needs {} bytes of shared memory, and "
                             "this GPU has {}",
                             private_bytes(point, problem, device) + shared_table_bytes(point),
                             device.max_shared_bytes));
  }
}

std::uint64_t scratch_bytes(const Point& point) {
  return table_of(point).bytes() + (point[queued] ? all_queues_bytes : 0);
}

std::uint64_t tune(Point& point, const Problem& problem, const DeviceInfo& device) {
  // These settings are about a table, or leave an interpolation no room.
  choose_table(point, problem, device,
               !point.has(shared_table) && !point.has(private_counts) && !point.has(copies) &&
                   !point.value_or(option::partition, false));
  choose_shape(point, problem, device);
  choose_counting(point, problem, device);
  choose_partition(point, problem, device, point[private_counts] == "cache",
                   !point.value_or(shared_table, true));
  const std::optional<Partition> partition = partition_of(point);
  return scratch_bytes(point) + (partition ? partition->scratch_bytes : 0);
}

Program program(const Point& point) {
  const std::string& width = point[private_counts];
  const std::string packed = width == "32-bit"
                                 ? "WordTally"
                                 : fmt::format("PackedTally<{}>", width.substr(0, width.find('-')));
  Program program = binning_program(
      "histogram/gpu_native.cu", {"histogram_prepare", "histogram_count"}, point, table_of(point));
  program.constants.insert(program.constants.end(),
                           {{"TALLY", width == "cache" ? "CachedTally" : packed},
                            {"SHARED_TABLE", point.value_or(shared_table, false)},
                            {"PADDED", point.value_or(padded, false)},
                            {"BLOCK_SIZE", point[block_size]},
                            {"UNROLL", point[unroll_factor]}});
  return program;
}

std::vector<Program> programs(const Point& point) {
  std::vector all{program(point)};
  if (const std::optional<Partition> partition = partition_of(point)) {
    all.push_back(partition->program);
  }
  return all;
}

Call make_call(const Point& point, const Data& data, Device& device) {
  const DeviceInfo& info = device.info();
  const Table table = table_of(point);
  const Buffer scratch =
      device.allocate(std::max<std::uint64_t>(scratch_bytes(point), 1), HugePages::none);
  std::byte* queues = point[queued] ? scratch.get() + table.bytes() : nullptr;
  const std::uint64_t own_bytes = private_bytes(point, data.problem(), info);
  const auto own_copies = static_cast<u32>(point.value_or(copies, 1));

  Shape preparing = every_thread(info);
  const std::uint64_t items = std::max<std::uint64_t>(data.problem().slots() / 4, table.entries);
  preparing.grid[0] = static_cast<u32>(
      std::min<std::uint64_t>(preparing.grid[0], (items / preparing.block[0]) + 1));
  const Shape counting{.grid = {static_cast<u32>(point[blocks]), 1, 1},
                       .block = {static_cast<u32>(point[block_size]), 1, 1},
                       .shared_bytes = static_cast<u32>(own_bytes + shared_table_bytes(point)),
                       .dependent_launch = info.has(Feature::dependent_launch)};
  const Kernel prepare = device.load(program(point), "histogram_prepare");
  const Kernel count = device.load(program(point), "histogram_count");
  const std::optional<Partition> partition = partition_of(point);
  const std::uint64_t bucket_bytes = partition ? partition->scratch_bytes : 0;
  const Buffer buckets = partition ? device.allocate(bucket_bytes, HugePages::none) : nullptr;
  const Partition::Call start =
      partition ? partition->load(device, buckets)
                : [](HistogramArguments& /*arguments*/, const Prepare& queue) { queue(false); };
  return {.launch =
              [=, &data] {
                HistogramArguments arguments = binning_arguments(data, table);
                arguments.table = scratch.get();
                arguments.scratch = queues;
                arguments.copies = own_copies;
                arguments.private_bytes = own_bytes;
                start(arguments, [&](bool follows_own_kernel) {
                  Shape shape = preparing;
                  shape.dependent_launch = follows_own_kernel && counting.dependent_launch;
                  prepare(shape, arguments);
                });
                count(counting, arguments);
              },
          .scratch = {{scratch, scratch_bytes(point)}, {buckets, bucket_bytes}}};
}

Names smoke_tests(Kind kind) {
  const std::string small =
      "--elements 20011 --blocks 3 --block-size 128 --unroll-factor 2 --queued=[true,false] ";
  switch (kind) {
  case Kind::even:
    return {small + "--dtype [n=int32,float32,int64,int8] --bins [n=100,77,9001,300] "
                    "--private-counts [n=32-bit,8-bit,cache,32-bit] --entropy 0.201",
            "--elements 150001 --bins 300007 --partition --entropy [1,0.201]"};
  case Kind::range:
    return {small + "--dtype [n=int32,float32] --bins [n=1000,70001] --levels [n=jittered,log]"};
  case Kind::multi_even:
    return {small + "--dtype uint16 --channels 3 --private-counts 16-bit --counter-type int64"};
  case Kind::multi_range:
    return {small + "--dtype [n=uint8,float64] --channels [n=4,5] --distribution zipf",
            "--elements 50001 --bins 100003 --partition --dtype float32"};
  }
  return {};
}

} // namespace

Benchmark gpu_native(Kind kind) {
  Parameters parameters = binning_parameters(kind);
  if (takes_levels(kind)) {
    parameters.push_back(&shared_table);
  }
  parameters.insert(parameters.end(),
                    {&private_counts, &copies, &padded, &option::partition, &option::buckets,
                     &option::chunk_size, &block_size, &unroll_factor, &blocks, &queued});
  return declare(kind,
                 {.path = "cuda-hip native",
                  .summary = "gbench's own kernels, exact over each type's whole range",
                  .device = DeviceKind::gpu,
                  .fastest = true,
                  .parameters = parameters,
                  .smoke_tests = smoke_tests(kind)},
                 {.tune = tune, .programs = programs, .make_call = make_call});
}

} // namespace gbench::histogram
