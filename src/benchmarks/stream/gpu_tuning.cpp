#include "benchmarks/stream/gpu_tuning.hpp"

#include "benchmarks/arithmetic.hpp"
#include "benchmarks/byte_size.hpp"
#include "stream/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace gbench::stream::gpu {

const Integer block_size{{.name = "block-size",
                          .unit = "threads",
                          .help = "Threads in a block",
                          .when_unset = "chosen for the device and the size",
                          .minimum = 1,
                          .tries = {"[64-1024:*2]"}}};

const Integer vector_size{{.name = "vector-size",
                           .unit = "elements",
                           .help = "Neighbouring elements that a thread takes together",
                           .when_unset = "16 bytes",
                           .minimum = 1,
                           .maximum = max_narrow_terms,
                           .tries = {"[1-4:*2]"}}};

const Integer unroll_factor{{.name = "unroll-factor",
                             .help = "Vectors that a thread takes, a block's width apart",
                             .when_unset = "chosen for the device and the kernel",
                             .minimum = 1,
                             .maximum = 64,
                             .tries = {"[1-8:*2]"}}};

const Text axis{{.name = "axis",
                 .help = "The dimension of the grid and the block that is used",
                 .fallback = "x",
                 .choices = {{"x"}, {"y"}, {"z"}}}};

const Flag explicit_vectorization{
    {.name = "explicit-vectorization",
     .help = "Move a vector in one access; otherwise element by element",
     .fallback = "true"}};

const Flag launch_bounds{
    {.name = "launch-bounds", .help = "Tell the compiler the block size", .fallback = "true"}};

const Text index_type{
    {.name = "index-type",
     .help = "Type of the array index; C++ spellings such as std::size_t work too",
     .fallback = "uint64",
     .choices = {
         {"int32", {"int", "i32", "int32_t", "std::int32_t"}},
         {"uint32", {"unsigned", "unsigned int", "u32", "uint32_t", "std::uint32_t"}},
         {"int64",
          {"long", "long long", "i64", "int64_t", "std::int64_t", "ptrdiff_t", "std::ptrdiff_t"}},
         {"uint64",
          {"unsigned long", "unsigned long long", "u64", "uint64_t", "std::uint64_t", "size_t",
           "std::size_t"}}}}};

const Flag streaming_loads{{.name = "streaming-loads",
                            .help = "Non-temporal loads",
                            .when_unset = "true on AMD for data beyond the caches",
                            .tries = {"[false,true]"}}};

const Flag streaming_stores{{.name = "streaming-stores",
                             .help = "Non-temporal stores",
                             .when_unset = "true on AMD for data beyond the caches",
                             .tries = {"[false,true]"}}};

const Text load_cache_modifier{
    {.name = "load-cache-modifier",
     .help = "PTX cache operator of the loads",
     .choices = {{"", {"none"}}, {"ca"}, {"cg"}, {"cs"}, {"lu"}, {"cv"}}}};

const Text store_cache_modifier{{.name = "store-cache-modifier",
                                 .help = "PTX cache operator of the stores",
                                 .choices = {{"", {"none"}}, {"wb"}, {"cg"}, {"cs"}, {"wt"}}}};

const Integer prefetch_distance{
    {.name = "prefetch-distance",
     .unit = "bytes",
     .help = "How far ahead the bulk copy engine fetches inputs into L2 (Hopper and later)",
     .when_unset = "chosen for the device, the kernel and the size",
     .maximum = 1 << 30,
     .placeholder = "BYTES",
     .tries = {"[0,128Ki,384Ki,768Ki]"}}};

const Integer shared_memory{
    {.name = "shared-memory",
     .unit = "bytes",
     .help = "Shared memory that each block holds unused, so that fewer blocks run at once",
     .when_unset = "chosen for the device, the kernel and the size",
     .maximum = 48 * 1024,
     .placeholder = "BYTES",
     .tries = {"[0,24Ki,36Ki,48Ki]"}}};

const Flag pdl{{.name = "pdl",
                .help = "Programmatic dependent launch: a kernel starts up while the one before "
                        "it ends (Hopper and later)",
                .fallback = "false"}};

namespace {

/// This is what a reduction's own sums, 16 KiB at most, leave of a block's 48 KiB.
constexpr std::int64_t max_reduction_padding = std::int64_t{31} * 1024;

std::uint64_t tile_size(const Point& point) {
  return static_cast<std::uint64_t>(point[block_size] * point[vector_size] * point[unroll_factor]);
}

void require_hopper(const Point& point, const Parameter& option, Feature feature,
                    const DeviceInfo& device) {
  if (!device.has(feature)) {
    point.refuse(option, fmt::format("it needs sm_90 or later, not {}", device.architecture));
  }
}

/// A streaming flag and the cache operator that competes with it, for loads or for stores.
struct Access {
  const Flag& streaming;
  const Text& modifier;
  std::function<bool(const Traffic&)> made_by;

  void check(Point& point, const DeviceInfo& device) const {
    const bool modified = !point.choose(modifier, "").empty();
    const bool streams = point.value_or(streaming, false);
    if (modified && streams) {
      point.refuse(modifier, fmt::format("it cannot be combined with --{}", streaming.name));
    }
    if (modified && !device.has(Feature::ptx)) {
      point.refuse(modifier, fmt::format("that is PTX; on this GPU use --{}", streaming.name));
    }
    if ((modified || streams) && !made_by(combined_traffic(point))) {
      point.refuse(modified ? static_cast<const Parameter&>(modifier) : streaming,
                   "none of the chosen kernels makes such an access");
    }
  }

  void choose(Point& point, const Traffic& kernel, bool worth_streaming) const {
    point.choose(streaming, worth_streaming && made_by(kernel));
  }

  [[nodiscard]] std::string hint(const Point& point) const {
    const std::string otherwise = point[streaming] ? "streaming" : "plain";
    return point[modifier].empty() ? otherwise : point[modifier];
  }
};

const Access loads{streaming_loads, load_cache_modifier, &Traffic::reads_b};
const Access stores{streaming_stores, store_cache_modifier, &Traffic::writes_a};

void choose_shape(Point& point, const Traffic& kernel, const DeviceInfo& device) {
  // Large blocks keep the addresses in flight closest together; small ones spread a small array
  // over more multiprocessors.
  const bool large = array_bytes(point) >= (kernel.writes_a ? 16 : 2) * mebibyte;
  const std::int64_t widest = kernel.writes_a && device.max_unit_threads % 1024 == 0 ? 1024 : 512;
  const std::int64_t best = large && device.has(Feature::ptx) ? widest : 256;
  const std::int64_t limit =
      std::min(device.max_block.at(axis_index(point)), device.max_block_threads);
  if (point.choose(block_size, std::min(best, limit)) > limit) {
    point.refuse(block_size,
                 fmt::format("this GPU allows {} threads along {}", limit, point[axis]));
  }
  // A reduction stores nothing, so it needs four loads in flight to fill the bus.
  const std::int64_t reduction_rows = kernel.reads_c() || !large ? 2 : 4;
  point.choose(unroll_factor, kernel.writes_a ? 1 : reduction_rows);
  if (!kernel.writes_a && point[shared_memory] > max_reduction_padding) {
    point.refuse(shared_memory, fmt::format("dot and read need some themselves; use at most {}",
                                            max_reduction_padding));
  }
  if (tile_count(point) > max_grid * max_grid) {
    point.refuse(block_size, "the array needs more such blocks than a grid holds; raise it");
  }
}

void choose_hints(Point& point, const Traffic& kernel, const DeviceInfo& device) {
  const std::uint64_t footprint = kernel.arrays_touched() * array_bytes(point);
  // Streaming hints cost an H100 2 to 4%. On AMD they keep single-use data out of the caches, of
  // which the largest has 256 MiB.
  const bool stream = !device.has(Feature::ptx) && footprint > 256 * mebibyte;
  loads.choose(point, kernel, stream);
  stores.choose(point, kernel, stream);
}

/// On Hopper, small blocks that prefetch for later ones reach DRAM in a better order than any that
/// only load. These values were measured together, so a shape that the user chose gets none of
/// them.
void choose_prefetching(Point& point, const Traffic& kernel, const DeviceInfo& device) {
  const bool measured = device.architecture.starts_with("sm_90") && kernel.writes_a &&
                        kernel.reads_b() && !kernel.reads_a() &&
                        array_bytes(point) >= 64 * mebibyte && !point.has(block_size) &&
                        !point.has(unroll_factor) && point[axis] == "x" &&
                        point.count(vector_size) * type_of(point).bytes == 16;
  if (measured) {
    point.choose(block_size, 256);
  }

  const bool prefetches = point.choose(prefetch_distance, measured ? 384 * 1024 : 0) > 0;
  // Four or six blocks a multiprocessor fill an H100's bus, and more only mix up the order. Faster
  // memory than that needs them all.
  const bool limit = measured && prefetches && device.peak_bytes_per_second < 3.5e12;
  point.choose(shared_memory, limit ? usual_padding(kernel) : 0);
}

void check_prefetching(const Point& point, const DeviceInfo& device) {
  if (point[prefetch_distance] == 0) {
    return;
  }
  require_hopper(point, prefetch_distance, Feature::bulk_prefetch, device);
  if (tile_size(point) * type_of(point).bytes % 16 != 0) {
    point.refuse(prefetch_distance, "a block's share of an array must be a multiple of 16 bytes");
  }
  if (!combined_traffic(point).reads_b()) {
    point.refuse(prefetch_distance, "none of the chosen kernels loads");
  }
}

void check_index_type(const Point& point) {
  // The last blocks of a grid may lie past the array's end, and must not wrap around.
  constexpr std::uint64_t margin = 2 * (max_grid + 1);
  const std::uint64_t range = point[index_type] == "int32"
                                  ? std::numeric_limits<std::int32_t>::max()
                                  : std::numeric_limits<std::uint32_t>::max();
  if (point[index_type].ends_with("32") && size_of(point) > range - margin) {
    point.refuse(index_type, fmt::format("it reaches {} elements; use int64", range - margin));
  }
}

} // namespace

Parameters tuning_parameters() {
  return {&block_size,
          &vector_size,
          &unroll_factor,
          &axis,
          &explicit_vectorization,
          &launch_bounds,
          &index_type,
          &streaming_loads,
          &streaming_stores,
          &load_cache_modifier,
          &store_cache_modifier,
          &prefetch_distance,
          &shared_memory,
          &pdl};
}

Plan tune(Point point, const DeviceInfo& device) {
  check_index_type(point);
  if (point[pdl]) {
    require_hopper(point, pdl, Feature::dependent_launch, device);
  }
  loads.check(point, device);
  stores.check(point, device);
  point.choose(vector_size, static_cast<std::int64_t>(16 / type_of(point).bytes));
  return plan_kernels(point, [&](Point& own, const Traffic& kernel) {
    choose_prefetching(own, kernel, device);
    choose_shape(own, kernel, device);
    check_prefetching(own, device);
    choose_hints(own, kernel, device);
  });
}

std::int64_t usual_padding(const Traffic& kernel) {
  return std::int64_t{kernel.reads_c() ? 48 : 36} * 1024;
}

std::size_t axis_index(const Point& point) {
  return std::string("xyz").find(point[axis]);
}

std::uint64_t tile_count(const Point& point) {
  return ceil_div(size_of(point), tile_size(point));
}

std::string load_hint(const Point& point) {
  return loads.hint(point);
}

std::string store_hint(const Point& point) {
  return stores.hint(point);
}

} // namespace gbench::stream::gpu
