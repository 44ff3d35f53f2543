#include "benchmarks/stream/problem.hpp"

#include "benchmarks/byte_size.hpp"
#include "gbench/options.hpp"
#include "stream/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace gbench::stream {
namespace {

const std::vector<Traffic> all_traffic{
    {"copy", {.b = 1}, true},
    {"scale", {.b = stream_scalar}, true, 1},
    {"add", {.b = 1, .c = 1}, true, 1},
    {"triad", {.b = 1, .c = stream_scalar}, true, 2},
    {"nstream", {.a = 1, .b = 1, .c = stream_scalar}, true, 3},
    {"dot", {.b = 1, .c = 1}, false, 2},
    {"read", {.b = 1}, false, 1},
    {"write", {.constant = stream_scalar}, true},
};

std::vector<Choice> kernel_choices() {
  std::vector<Choice> choices;
  choices.reserve(all_traffic.size());
  for (const Traffic& kernel : all_traffic) {
    choices.push_back({kernel.name, kernel.name == "scale" ? Names{"mul"} : Names{}});
  }
  return choices;
}

std::uint64_t count(std::initializer_list<bool> conditions) {
  return static_cast<std::uint64_t>(std::ranges::count(conditions, true));
}

/// McCalpin asks for four times the last-level cache. A GPU needs more for its launch and its
/// ramp to be a thousandth of the time.
std::uint64_t default_array_bytes(const DeviceInfo& device) {
  const std::uint64_t least = (device.kind == DeviceKind::gpu ? 2048 : 256) * mebibyte;
  const std::uint64_t wanted = std::bit_ceil(std::max(least, 4 * device.last_level_cache_bytes));
  const std::uint64_t room = device.free_memory_bytes / 4;
  return room == 0 ? wanted : std::min(wanted, std::bit_floor(room));
}

std::vector<PlannedCase> kernel_cases(const Point& point) {
  std::vector<PlannedCase> cases;
  for (const std::string& name : point[kernels]) {
    cases.push_back({name, point});
  }
  return cases;
}

} // namespace

const Integer array_size{{.name = "array-size",
                          .role = Role::problem,
                          .unit = "elements",
                          .help = "Elements in each array, or its size in bytes (4GiB, 500MB)",
                          .when_unset = "far beyond the caches, within the free memory",
                          .minimum = 1,
                          .accepts_bytes = true,
                          .nvbench_axis = "Elements"}};

const Text dtype{{.name = "dtype",
                  .role = Role::problem,
                  .help = "Element type",
                  .fallback = "float64",
                  .choices = data_type_choices(
                      {"float32", "float64", "int8", "int16", "int32", "int64", "int128"})}};

const Option<Names> kernels{{.name = "kernels",
                             .role = Role::measuring,
                             .help = "The kernels to run, a row each",
                             .fallback = "[copy,scale,add,triad]",
                             .choices = kernel_choices()}};

std::uint64_t Traffic::arrays_moved() const {
  return count({reads_a(), reads_b(), reads_c(), writes_a});
}
std::uint64_t Traffic::arrays_touched() const {
  return count({reads_b(), reads_c(), writes_a});
}

const Traffic& traffic_of(const std::string& kernel) {
  return *std::ranges::find(all_traffic, kernel, &Traffic::name);
}

Traffic combined_traffic(const Point& point) {
  Traffic combined{};
  for (const std::string& name : point[kernels]) {
    const Traffic& kernel = traffic_of(name);
    combined.result.a |= kernel.result.a;
    combined.result.b |= kernel.result.b;
    combined.result.c |= kernel.result.c;
    combined.writes_a |= kernel.writes_a;
  }
  return combined;
}

const DataType& type_of(const Point& point) {
  return data_type(point[dtype]);
}
std::uint64_t size_of(const Point& point) {
  return point.count(array_size);
}
std::uint64_t array_bytes(const Point& point) {
  return size_of(point) * type_of(point).bytes;
}

std::uint64_t spare_output_size(const Point& point) {
  // The limit lets an array that nearly fills the memory still be measured.
  constexpr std::uint64_t most_bytes = 64 * mebibyte;
  return std::min(size_of(point), most_bytes / type_of(point).bytes);
}

std::uint64_t spare_output_bytes(const Point& point) {
  return (spare_output_size(point) * type_of(point).bytes) + (2 * guard_bytes);
}

void resolve_size(Point& point, const DeviceInfo& device) {
  const auto element = static_cast<std::int64_t>(type_of(point).bytes);
  if (const auto* typed = std::get_if<ByteCount>(&point.value(array_size))) {
    if (typed->bytes < element) {
      point.refuse(array_size, fmt::format("one {} takes {} bytes", point[dtype], element));
    }
    point.set(array_size, typed->bytes / element);
  }
  point.choose(array_size, static_cast<std::int64_t>(default_array_bytes(device)) / element);
  // The limit leaves room to add and multiply sizes without overflow.
  constexpr std::int64_t max_array_bytes = std::int64_t{1} << 56U;
  if (point[array_size] > max_array_bytes / element) {
    point.refuse(array_size, "no memory holds such an array; choose a smaller size");
  }
}

Plan plan_kernels(const Point& point, const std::function<void(Point&, const Traffic&)>& tune) {
  const std::uint64_t arrays = combined_traffic(point).arrays_touched();
  Plan plan{.point = point,
            .memory_bytes = arrays * (array_bytes(point) + 2 * guard_bytes),
            .cases = kernel_cases(point)};
  for (PlannedCase& planned : plan.cases) {
    plan.memory_bytes += planned.name == "write" ? spare_output_bytes(point) : 0;
    if (tune) {
      tune(planned.point, traffic_of(planned.name));
    }
  }
  if (!combined_traffic(point).reads_b()) {
    plan.idle_options.push_back({&options::seed, "write has no input data"});
  }
  return plan;
}

Benchmark with_problem(Benchmark benchmark) {
  benchmark.work = memory_traffic(
      "copy (a = b) and scale (a = s*b) move 2 arrays; add (a = b + c) and triad (a = b + s*c) 3; "
      "nstream (a += b + s*c) 4; dot (sum of b*c) 2; read (sum of b) and write (a = s) 1. "
      "bandwidth is those bytes over the best time, in MB/s (10^6 bytes). Tables show it in GB/s.",
      megabytes_per_second);
  benchmark.work.states_operations = true;
  benchmark.sampling_defaults = [](const Point&) { return SamplingDefaults{.cache = Cache::warm}; };
  benchmark.headline = {.time = Statistic::best, .reference_case = "triad"};
  benchmark.parameters.insert(benchmark.parameters.begin(), {&array_size, &dtype, &kernels});
  benchmark.rows = kernel_cases;
  const std::string every_kernel = "--kernels [copy,scale,add,triad,nstream,dot,read,write] ";
  benchmark.smoke_tests.emplace_back("--array-size [1,10007]");
  for (std::string& options : benchmark.smoke_tests) {
    options.insert(0, every_kernel);
  }
  return benchmark;
}

} // namespace gbench::stream
