#include "benchmarks/memory/working_set.hpp"

#include "benchmarks/byte_size.hpp"
#include "benchmarks/huge_pages.hpp"
#include "benchmarks/numa_options.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <bit>

namespace gbench::memory {

const Integer size{
    {.name = "size",
     .role = Role::problem,
     .unit = "bytes",
     .help = "The working set. `levels` gives one size for each cache level, and one beyond them",
     .when_unset = "a sweep from within the first cache to far beyond the last; for a matrix of "
                   "NUMA nodes, the largest of those",
     .minimum = 1,
     .accepts_bytes = true,
     .placeholder = "BYTES"}};

namespace {

/// Some caches keep a part of a working set that is several times their size.
std::uint64_t beyond_caches(const DeviceInfo& device, const Capacities& capacities) {
  const std::uint64_t factor = device.kind == DeviceKind::gpu ? 16 : 8;
  // The nearest power of two is taken, since the time to fill and check a set grows with its size.
  const std::uint64_t wanted =
      std::bit_floor(std::max(factor * capacities.back() * 3 / 2, 256 * mebibyte));
  const std::uint64_t room = std::bit_floor(device.memory_bytes / 8);
  return room == 0 ? wanted : std::min(wanted, room);
}

/// The sweep has three sizes for each doubling, which is enough to tell a level that is only twice
/// the one before. Far beyond the caches, where a size takes longest, there is one.
std::vector<std::uint64_t> curve(const DeviceInfo& device, const Capacities& capacities) {
  const std::uint64_t first =
      *std::ranges::find_if(capacities, [](auto bytes) { return bytes > 0; });
  const std::uint64_t last = beyond_caches(device, capacities);
  std::vector<std::uint64_t> steps;
  for (std::uint64_t step = std::max(std::bit_floor(first / 4), 4 * kibibyte); step < last;
       step *= 2) {
    steps.push_back(step);
    if (step < 2 * capacities.back()) {
      steps.insert(steps.end(), {step / 4 * 5, step / 2 * 3});
    }
  }
  steps.push_back(last);
  return steps;
}

/// Each size lies well within its cache, and well beyond the one before. A large cache is often
/// shared, or has a far half.
std::vector<std::uint64_t> one_for_each_level(const DeviceInfo& device,
                                              const Capacities& capacities) {
  std::vector<std::uint64_t> steps;
  double before = 0;
  for (const std::uint64_t bytes : capacities) {
    const auto capacity = static_cast<double>(bytes);
    if (capacity >= 2 * before && bytes > 0) {
      const double middle = before > 0 ? std::sqrt(before * capacity) : capacity * 0.6;
      steps.push_back(std::uint64_t{1} << std::lround(std::log2(middle) - (before > 0 ? 0 : 0.5)));
      before = capacity;
    }
  }
  steps.push_back(beyond_caches(device, capacities));
  return steps;
}

using SizesOf = std::vector<std::uint64_t> (*)(const DeviceInfo&, const Capacities&);

DeviceRange size_range(CapacitiesOf capacities_of, SizesOf sizes_of) {
  const auto values = [=](const Typed& typed, const DeviceInfo& device) {
    Capacities capacities = capacities_of(typed.point, device);
    if (capacities.empty() || capacities.back() == 0) {
      capacities = {32 * kibibyte, 32 * mebibyte}; // the device is not here, or does not say
    }
    if (typed.swept.contains(&options::threads)) {
      // The sweep must also leave the caches of the most threads.
      capacities.back() = std::max(capacities.back(), device.last_level_cache_bytes);
    }
    const bool is_matrix = !typed.has(size) && (typed.swept.contains(&options::cpu_node) ||
                                                typed.swept.contains(&options::memory_node));
    Names words;
    for (const std::uint64_t bytes : is_matrix ? std::vector{beyond_caches(device, capacities)}
                                               : sizes_of(device, capacities)) {
      words.push_back(std::to_string(bytes));
    }
    return words;
  };
  return {&size, values, sizes_of == curve, sizes_of == curve ? "all" : "levels"};
}

} // namespace

std::size_t level_of(std::uint64_t bytes, const Capacities& capacities) {
  return static_cast<std::size_t>(
      std::ranges::find_if(capacities, [&](std::uint64_t held) { return bytes <= held; }) -
      capacities.begin());
}

Plan plan_working_set(Point point, const DeviceInfo& device, std::uint64_t unit,
                      std::uint64_t least) {
  check_byte_size(point, size);
  const std::uint64_t bytes = point.count(size) / unit * unit;
  if (bytes < least) {
    point.refuse_here(size, fmt::format("the least is {} bytes", least));
  }
  check_numa_nodes(point, device, size, bytes);
  point.set(size, static_cast<std::int64_t>(bytes));
  return {.point = point, .memory_bytes = bytes, .sized_by = &size};
}

Buffer allocate_working_set(const Point& point, Device& device, std::uint64_t bytes) {
  return device.allocate(bytes, huge_pages_named(point.value_or(cpu_huge_pages, "none")));
}

Results describe_working_set(const Point& point, Device& device, const std::byte* memory,
                             const Capacities& capacities) {
  Results results;
  if (const std::uint64_t page = device.page_bytes(memory); page > 0) {
    results.emplace_back("page-size", static_cast<std::int64_t>(page));
  }
  if (const std::size_t level = level_of(point.count(size), capacities);
      level < capacities.size()) {
    results.emplace_back("cache-level", fmt::format("L{}", level + 1));
    results.emplace_back("cache-size", static_cast<std::int64_t>(capacities[level]));
  } else if (!capacities.empty()) {
    results.emplace_back("cache-level", std::string("memory"));
  }
  return results;
}

Program verifier_program() {
  return {.file = "memory/verifier.cpp", .trusted = true};
}

Benchmark with_working_set(Benchmark benchmark, CapacitiesOf capacities_of) {
  Parameters parameters{&size};
  if (benchmark.device == DeviceKind::cpu) {
    parameters.insert(parameters.end(),
                      {&options::cpu_node, &options::memory_node, &cpu_huge_pages});
    benchmark.device_ranges = {cpu_node_range(), memory_node_range()};
    benchmark.matrices = {{&options::cpu_node, &options::memory_node}};
  }
  benchmark.parameters.insert(benchmark.parameters.begin(), parameters.begin(), parameters.end());
  benchmark.device_ranges.insert(
      benchmark.device_ranges.end(),
      {size_range(capacities_of, one_for_each_level), size_range(capacities_of, curve)});
  benchmark.columns.insert(benchmark.columns.end(), {{.name = "cache-level", .type = Type::text},
                                                     {.name = "cache-size", .unit = Unit::bytes},
                                                     {.name = "page-size", .unit = Unit::bytes}});
  return benchmark;
}

} // namespace gbench::memory
