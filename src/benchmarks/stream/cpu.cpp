#include "benchmarks/huge_pages.hpp"
#include "benchmarks/stream/cases.hpp"
#include "benchmarks/stream/stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace gbench::stream {
namespace {

struct Architecture {
  std::string name;
  Feature feature;
  std::uint64_t vector_bytes;
  Names flags;
};

/// The widest architecture comes first.
const std::vector<Architecture> architectures{
    {"x86-avx512", Feature::avx512, 64, {"-mavx512bw", "-mavx512dq"}},
    {"x86-avx", Feature::avx, 32, {"-mavx"}},
    {"x86-sse", Feature::sse2, 16, {}},
    {"arm-neon", Feature::neon, 16, {}},
};

const std::string generic = "gcc-vec";

const Integer offset{{.name = "offset",
                      .unit = "elements",
                      .help = "Elements by which each array is displaced against the one before",
                      .when_unset = "17 cache lines",
                      .maximum = 1e9,
                      .tries = {"[0,8,136,1032]"}}};

const Text architecture{
    {.name = "architecture",
     .help = "The vector instructions; gcc-vec leaves them to the compiler",
     .when_unset = "the widest that the CPU has",
     .choices = {{generic}, {"x86-sse"}, {"x86-avx"}, {"x86-avx512"}, {"arm-neon"}}}};

const Integer vector_size{{.name = "vector-size",
                           .unit = "elements",
                           .help = "Elements in a vector: a power of two, or 0 to choose",
                           .when_unset = "the architecture's",
                           .maximum = 64,
                           .tries = {"[2-16:*2]"}}};

const Integer unroll_factor{{.name = "unroll-factor",
                             .help = "Vectors in each step of a stream",
                             .when_unset = "chosen for the kernel",
                             .minimum = 1,
                             .maximum = 64,
                             .tries = {"[1-8:*2]"}}};

const Integer streams{{.name = "streams",
                       .help = "Places in its share of an array that a thread works at in turn",
                       .when_unset = "chosen for the kernel",
                       .minimum = 1,
                       .maximum = 16,
                       .tries = {"[1-8:*2]"}}};

const Integer prefetch_distance{{.name = "prefetch-distance",
                                 .unit = "bytes",
                                 .help = "How far ahead inputs are prefetched; 0 for not at all",
                                 .when_unset = "chosen for the kernel",
                                 .maximum = 1 << 20,
                                 .placeholder = "BYTES",
                                 .tries = {"[0,256,1024,4096]"}}};

const Flag fused_multiply_add{{.name = "fma",
                               .help = "Fuse multiplications and additions",
                               .when_unset = "true for floats, where the CPU can"}};

const Flag streaming_stores{{.name = "streaming-stores",
                             .help = "Write past the caches, so that a is not read first",
                             .when_unset = "true for data beyond the caches",
                             .tries = {"[false,true]"}}};

const ExtraColumn ticks{.name = "ticks",
                        .value = [](const Point&, const Summary& time, const auto& step) -> Value {
                          return static_cast<std::int64_t>(std::floor(time.best / step()));
                        }};

/// Returns null for generic vectors.
const Architecture* find_architecture(const std::string& name) {
  const auto found = std::ranges::find(architectures, name, &Architecture::name);
  return found == architectures.end() ? nullptr : &*found;
}

Placement placement(const Point& point) {
  return {.offset = point.count(offset), .pages = huge_pages_named(point[cpu_huge_pages])};
}

void resolve_layout(Point& point, const DeviceInfo& device) {
  resolve_size(point, device);
  // At equal offsets in their pages, loads from b and c would wait for unrelated stores to a.
  point.choose(offset, static_cast<std::int64_t>(std::uint64_t{17} * 64 / type_of(point).bytes));
}

Plan with_offsets(Plan plan) {
  plan.memory_bytes += 3 * placement(plan.point).offset * type_of(plan.point).bytes;
  return plan;
}

Plan check_original(Point point, const DeviceInfo& device) {
  resolve_layout(point, device);
  return with_offsets(plan_kernels(point));
}

Program original_program(const Point& point) {
  // Otherwise the compiler replaces copy's loop by a call of memcpy.
  return {.file = "stream/cpu_original.cpp",
          .constants = {{"ELEMENT", type_of(point).kernel_type()}},
          .flags = {"-fno-builtin"}};
}

void choose_vectors(Point& point, const DeviceInfo& device) {
  const std::uint64_t element = type_of(point).bytes;
  const auto typed_lanes = static_cast<std::uint64_t>(point.value_or(vector_size, 0));
  const auto best = std::ranges::find_if(architectures, [&](const Architecture& candidate) {
    return device.has(candidate.feature) &&
           (typed_lanes == 0 || typed_lanes * element == candidate.vector_bytes);
  });
  const Architecture* chosen = find_architecture(
      point.choose(architecture, best == architectures.end() ? generic : best->name));
  if (chosen != nullptr && !device.has(chosen->feature)) {
    point.refuse(architecture, "this CPU lacks those instructions; leave the option out");
  }
  const Architecture* widths = chosen != nullptr || best == architectures.end() ? chosen : &*best;
  const std::uint64_t lanes = (widths != nullptr ? widths->vector_bytes : 16) / element;
  if (typed_lanes == 0) {
    point.set(vector_size, static_cast<std::int64_t>(lanes));
  } else if (!std::has_single_bit(typed_lanes)) {
    point.refuse(vector_size, "a vector's size is a power of two");
  } else if (chosen != nullptr && typed_lanes != lanes) {
    point.refuse(vector_size, fmt::format("{} holds {} {}; other sizes need --architecture {}",
                                          chosen->name, lanes, point[dtype], generic));
  }
}

void tune_kernel(Point& point, const Traffic& kernel, const DeviceInfo& device) {
  const bool in_memory =
      kernel.arrays_touched() * array_bytes(point) > device.last_level_cache_bytes;
  const auto vector_bytes = point[vector_size] * static_cast<std::int64_t>(type_of(point).bytes);
  const std::int64_t vectors_per_line = std::max<std::int64_t>(64 / vector_bytes, 1);
  point.choose(unroll_factor, kernel.writes_a ? vectors_per_line : 4);
  // Four places being read in all keep a core's prefetcher full; more compete for DRAM pages.
  const std::int64_t places = kernel.reads_c() ? 2 : 4;
  point.choose(streams, in_memory && kernel.reads_b() ? places : 1);
  if (kernel.reads_b()) {
    point.choose(prefetch_distance, in_memory && kernel.writes_a ? 512 : 0);
  } else {
    point.set(prefetch_distance, std::int64_t{0});
  }
  if (kernel.writes_a) {
    // nstream has read its line already, so a streaming store saves it nothing.
    point.choose(streaming_stores,
                 in_memory && !kernel.reads_a() && point[architecture] != generic);
  } else {
    point.set(streaming_stores, false);
  }
}

bool multiplies_and_adds(const std::string& kernel) {
  return kernel == "triad" || kernel == "nstream" || kernel == "dot";
}

Plan check_native(Point point, const DeviceInfo& device) {
  resolve_layout(point, device);
  choose_vectors(point, device);
  const bool can_fuse = type_of(point).floating && device.has(Feature::fma);
  if (point.choose(fused_multiply_add, can_fuse) && !can_fuse) {
    point.refuse(fused_multiply_add, "it needs a float type and a CPU with FMA");
  }
  const Traffic all = combined_traffic(point);
  if (point.value_or(streaming_stores, false) &&
      (point[architecture] == generic || !all.writes_a)) {
    point.refuse(streaming_stores, all.writes_a
                                       ? "generic vectors have none; name an --architecture"
                                       : "none of the chosen kernels stores");
  }
  if (point.value_or(prefetch_distance, 0) > 0 && !all.reads_b()) {
    point.refuse(prefetch_distance, "none of the chosen kernels loads");
  }
  Plan plan = with_offsets(plan_kernels(
      point, [&](Point& own, const Traffic& kernel) { tune_kernel(own, kernel, device); }));
  if (std::ranges::none_of(point[kernels], multiplies_and_adds)) {
    plan.idle_options.push_back({&fused_multiply_add, "only triad, nstream and dot add a product"});
  }
  return plan;
}

Program native_program(const Point& point) {
  const Architecture* chosen = find_architecture(point[architecture]);
  Names flags = chosen != nullptr ? chosen->flags : Names{};
  flags.emplace_back(point[fused_multiply_add] ? "-ffp-contract=fast" : "-ffp-contract=off");
  if (point[fused_multiply_add] && point[architecture].starts_with("x86")) {
    flags.emplace_back("-mfma");
  }
  // The loops must stay as written: neither replaced by memcpy nor widened.
  flags.insert(flags.end(), {"-fno-builtin", "-fno-tree-vectorize", "-Wno-psabi"});
  return {.file = "stream/cpu_native.cpp",
          .constants = {{"ELEMENT", type_of(point).kernel_type()},
                        {"VECTOR_SIZE", point[vector_size]},
                        {"UNROLL", point[unroll_factor]},
                        {"STREAMS", point[streams]},
                        {"PREFETCH_BYTES", point[prefetch_distance]},
                        {"STREAMING_STORES", point[streaming_stores]}},
          .flags = flags};
}

} // namespace

Benchmark cpu_original() {
  return declare(
      {.path = "stream mc-calpin original",
       .summary = "Plain loops left to the compiler, by McCalpin's rules",
       .example = "--array-size 1e8 --ntimes 10",
       .parameters = {&offset, &cpu_huge_pages},
       .columns = {ticks},
       .smoke_tests = {"--array-size 1003 --threads 3 --dtype [f32,i8,i16,i32,i64,i128]"},
       .check = check_original},
      {.program = original_program, .placement = placement});
}

Benchmark cpu_native() {
  return declare(
      {.path = "stream mc-calpin native",
       .summary = "Explicit vectors and streaming stores",
       .example = "--array-size '[1MiB-256MiB:*4]' --kernels '[triad]'",
       .fastest = true,
       .parameters = {&architecture, &vector_size, &unroll_factor, &streams, &prefetch_distance,
                      &fused_multiply_add, &streaming_stores, &offset, &cpu_huge_pages},
       .columns = {ticks},
       .smoke_tests = {"--array-size 100003 --threads 3 --dtype [f32,i8,i16,i32,i64,i128] "
                       "--streams 3 --prefetch-distance 256",
                       "--array-size 1003 --architecture gcc-vec --dtype [f32,i8] --vector-size "
                       "[1,64] --offset 1"},
       .check = check_native},
      {.program = native_program, .placement = placement});
}

} // namespace gbench::stream
