#include "benchmarks/arithmetic.hpp"
#include "benchmarks/byte_size.hpp"
#include "benchmarks/memory/memory.hpp"
#include "benchmarks/memory/passes.hpp"
#include "benchmarks/memory/working_set.hpp"
#include "benchmarks/vector_width.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace gbench::memory {
namespace {

const Text access{{.name = "access",
                   .role = Role::problem,
                   .help = "copy reads one half of the working set and writes the other",
                   .fallback = "read",
                   .choices = {{"read"}, {"write"}, {"copy"}}}};

const Integer passes{{.name = "passes",
                      .help = "How often one launch goes over the working set",
                      .when_unset = "about a millisecond's worth",
                      .minimum = 1,
                      .maximum = 1 << 24}};

const Integer block_size{{.name = "block-size",
                          .unit = "threads",
                          .help = "Threads in a block: a power of two",
                          .when_unset = "chosen for the size",
                          .minimum = 64,
                          .maximum = 1024,
                          .tries = {"[64-1024:*2]"}}};

const Integer vector_bytes{{.name = "vector-bytes",
                            .unit = "bytes",
                            .help = "The width of a load or store: 16, 32 or 64",
                            .when_unset = "the widest that the CPU has",
                            .minimum = 16,
                            .maximum = 64,
                            .tries = {"[16-64:*2]"}}};

Access access_of(const Point& point) {
  if (point[access] == "read") {
    return Access::read;
  }
  return point[access] == "write" ? Access::write : Access::copy;
}

std::uint64_t arrays_of(const Point& point) {
  return access_of(point) == Access::copy ? 2 : 1;
}

std::uint64_t units_of(const DeviceInfo& device) {
  return static_cast<std::uint64_t>(std::max(device.units, 1));
}

Capacities bandwidth_capacities(const Point& point, const DeviceInfo& device) {
  const NumaNode* node = device.numa_node(point.value_or(options::cpu_node, -1));
  const int cores = node == nullptr ? device.units : node->cores;
  Capacities capacities;
  for (const CacheLevel& cache : device.caches) {
    // The threads are spread evenly, so each has a cache of its own for as long as there is one.
    const std::int64_t within_reach = std::max(cache.count * cores / std::max(device.units, 1), 1);
    const std::int64_t used = std::min(point.value_or(options::threads, 1), within_reach);
    capacities.push_back(cache.bytes * static_cast<std::uint64_t>(used));
  }
  if (device.kind == DeviceKind::gpu && access_of(point) != Access::read && !capacities.empty()) {
    capacities.front() = 0; // a GPU's first cache passes every store on
  }
  return capacities;
}

/// Beyond the last cache the multiprocessors share out each pass. If each read all of the working
/// set, one would find in that cache what another had just fetched.
bool is_read_by_each_unit(const Point& point, const DeviceInfo& device) {
  return device.kind == DeviceKind::gpu && access_of(point) == Access::read &&
         point.count(size) <= device.last_level_cache_bytes;
}

/// This many blocks are resident together on any GPU, and keep its loads in flight.
std::uint64_t blocks_in_unit(const Point& point) {
  return 1024 / point.count(block_size);
}

Division division_of(const Point& point, const DeviceInfo& device) {
  const std::uint64_t granules = point.count(size) / granule_bytes / arrays_of(point);
  const auto launch = [&](std::uint64_t parts, std::uint64_t workers, std::uint64_t own_passes) {
    return Division{.shape = {.grid = {static_cast<u32>(workers), 1, 1},
                              .block = {static_cast<u32>(point.value_or(block_size, 1)), 1, 1}},
                    .granules = granules,
                    .parts = static_cast<u32>(parts),
                    .passes = static_cast<u32>(own_passes),
                    .workers = static_cast<u32>(workers)};
  };
  if (device.kind == DeviceKind::cpu) {
    return launch(point.count(options::threads), point.count(options::threads),
                  point.count(passes));
  }
  const std::uint64_t resident = units_of(device) * blocks_in_unit(point);
  if (is_read_by_each_unit(point, device)) {
    return launch(1, resident, point.count(passes) / blocks_in_unit(point));
  }
  if (access_of(point) != Access::read) {
    return launch(std::min(resident, granules), std::min(resident, granules), point.count(passes));
  }
  // Blocks start in the order of their numbers, so short ones keep the passes apart.
  const std::uint64_t parts = ceil_div(point.count(size), 64 * kibibyte);
  return launch(parts, parts * point.count(passes), 1);
}

std::uint64_t bytes_in_pass(const Point& point, const DeviceInfo& device) {
  return point.count(size) * (is_read_by_each_unit(point, device) ? units_of(device) : 1);
}

std::int64_t default_passes(const Point& point, const DeviceInfo& device) {
  const Capacities capacities = bandwidth_capacities(point, device);
  const std::size_t level = level_of(point.count(size), capacities);
  // The MiB that one unit moves in a few milliseconds: from the first cache, from a later one,
  // and from the memory.
  const bool is_gpu = device.kind == DeviceKind::gpu;
  const auto mebibytes = is_gpu ? std::array{1024U, 64U, 32U} : std::array{128U, 48U, 16U};
  const std::uint64_t wanted =
      mebibyte * mebibytes.at(level == capacities.size() ? 2 : std::min<std::size_t>(level, 1)) *
      (is_gpu ? units_of(device) : point.count(options::threads));
  const std::uint64_t count = ceil_div(wanted, bytes_in_pass(point, device));
  // Any number of blocks can then share a multiprocessor's passes evenly.
  return static_cast<std::int64_t>(count > 16 ? round_up(count, 16) : std::bit_ceil(count));
}

void choose_block_size(Point& point, const DeviceInfo& device) {
  std::uint64_t threads = access_of(point) == Access::read ? 256 : 1024;
  const bool shares_passes = is_read_by_each_unit(point, device);
  if (shares_passes) {
    // Each thread then has four vectors of a small working set, and not a part of one.
    threads =
        std::max(std::bit_floor(point.count(size) / 64), 1024 / std::gcd(point.count(passes), 16U));
  }
  point.choose(block_size, static_cast<std::int64_t>(std::min<std::uint64_t>(threads, 1024)));
  if (!std::has_single_bit(point.count(block_size))) {
    point.refuse(block_size, "it must be a power of two");
  }
  if (shares_passes && point.count(passes) % blocks_in_unit(point) != 0) {
    point.refuse(block_size, fmt::format("{} such blocks share a multiprocessor's passes, so "
                                         "--passes must be a multiple of that",
                                         blocks_in_unit(point)));
  }
}

SamplingDefaults bandwidth_sampling(DeviceKind kind, const Point& point) {
  // There is time for ten samples of one pass, even at a low rate.
  const double bytes_per_second = kind == DeviceKind::gpu ? 400e9 : 20e9;
  const double seconds = 10 * static_cast<double>(point[size]) / bytes_per_second;
  return {.cache = Cache::warm,
          .why_no_batches = "a launch already holds many passes",
          .timeout = seconds < 0.04 ? 0.04 : 0.3};
}

std::vector<PlannedCase> bandwidth_rows(const Point& point) {
  return {{point[access], point}};
}

Plan check_bandwidth(const Point& typed, const DeviceInfo& device) {
  const std::uint64_t unit = granule_bytes * arrays_of(typed);
  Plan plan = plan_working_set(
      typed, device, unit, unit * static_cast<std::uint64_t>(typed.value_or(options::threads, 1)));
  Point& point = plan.point;
  point.choose(passes, default_passes(point, device));
  if (device.kind == DeviceKind::gpu) {
    choose_block_size(point, device);
  } else {
    const std::int64_t widest = widest_vector_bytes(point, device, false);
    const std::int64_t width = point.choose(vector_bytes, widest);
    if (!std::has_single_bit(static_cast<std::uint64_t>(width)) || width > widest) {
      point.refuse(vector_bytes, fmt::format("it must be a power of two, and at most {} for this "
                                             "CPU and --platform-preset",
                                             widest));
    }
  }
  // This keeps the blocks and the bytes of a launch within their types.
  if (static_cast<double>(point[size]) * static_cast<double>(point[passes]) > 0x1p39 &&
      point[passes] > 1) {
    point.refuse(passes, "one launch would go over more than 512 GiB; choose fewer");
  }
  if (access_of(point) == Access::write) {
    plan.idle_options.push_back({&options::seed, "write has no input data"});
  }
  plan.cases = bandwidth_rows(point);
  return plan;
}

Program bandwidth_program(const Point& point) {
  const bool is_gpu = point.has(block_size);
  return {.file = is_gpu ? "memory/gpu_bandwidth.cu" : "memory/cpu_bandwidth.cpp",
          .constants = {{is_gpu ? "BLOCK_SIZE" : "VECTOR_BYTES",
                         point[is_gpu ? block_size : vector_bytes]}},
          .entry_points = {
              {"memory_" + point[access], "BandwidthArguments", sizeof(BandwidthArguments)}}};
}

std::vector<Case> prepare_bandwidth(const Plan& plan, Device& device) {
  const Point& point = plan.point;
  const DeviceInfo& info = device.info();
  const Division division = division_of(point, info);
  const auto work =
      std::make_shared<Passes>(point, device, access_of(point), division,
                               device.load(bandwidth_program(point), "memory_" + point[access]));
  const std::uint64_t bytes = bytes_in_pass(point, info) * point.count(passes);
  const Capacities capacities = bandwidth_capacities(point, info);
  const bool is_in_memory = level_of(point.count(size), capacities) == capacities.size();
  // No core or multiprocessor moves 256 bytes a cycle, nor runs at 6 GHz.
  const double most_bytes_per_second =
      256 * 6e9 * static_cast<double>(point.value_or(options::threads, std::max(info.units, 1)));
  return {{.launch = [work] { work->launch(); },
           .verifier = work,
           .results =
               [&, work, capacities] {
                 return describe_working_set(point, device, work->memory(), capacities);
               },
           .bytes = bytes,
           .footprint = point.count(size),
           .passes = bytes / point.count(size),
           .peak = [&, is_in_memory] { return is_in_memory ? info.peak_bytes_per_second : 0; },
           .impossible_seconds = static_cast<double>(bytes) / most_bytes_per_second}};
}

} // namespace

Benchmark bandwidth(DeviceKind kind) {
  const bool is_gpu = kind == DeviceKind::gpu;
  return with_working_set(
      {.path = is_gpu ? "memory cuda-hip bandwidth" : "memory openmp bandwidth",
       .summary = "All units go over a working set many times in one launch",
       .work = memory_traffic(
           "The working set, once for each pass. Within a GPU's last cache, each multiprocessor "
           "reads all of it in each pass. bandwidth is those bytes over the median time, in GB/s."),
       .example = "--access '[read,write,copy]' --size levels",
       .device = kind,
       .parameters = {&access, &passes, is_gpu ? &block_size : &vector_bytes},
       .table_columns = {"bandwidth", "percent-of-peak", "noise", "samples", "cache-level"},
       .smoke_tests =
           {"--access [read,write,copy] --size [n=4096,70000,300000] --passes [n=3,2,1]"},
       .sampling_defaults = std::bind_front(bandwidth_sampling, kind),
       .rows = bandwidth_rows,
       .check = check_bandwidth,
       .programs =
           [](const Plan& plan) {
             return std::vector{verifier_program(), Patterns::program(),
                                bandwidth_program(plan.point)};
           },
       .prepare = prepare_bandwidth},
      bandwidth_capacities);
}

} // namespace gbench::memory
