#include "benchmarks/histogram/cases.hpp"
#include "histogram/arguments.hpp"

#include <algorithm>

namespace gbench::histogram {
namespace {

/// Returns the samples' own type, as the libraries' examples have it, unless `upper` lies past its
/// end.
SampleType level_type(const Problem& problem) {
  if (problem.type->floating || problem.upper < problem.type.greatest_bound()) {
    return problem.type;
  }
  return SampleType(problem.type->bytes < 4 ? "int32" : "int64");
}

std::uint64_t check(Point& point, const Problem& problem, const DeviceInfo& device) {
  const SampleType level = level_type(problem);
  if (!level->floating && problem.upper >= level.greatest_bound()) {
    point.refuse(option::upper, "the vendor's library has no type of level that holds it");
  }
  if (problem.channels > 4) {
    point.refuse(option::channels, "the vendor's library is made for up to 4");
  }
  if (device.backend == "hip" && problem.pixels * problem.channels >= std::uint64_t{1} << 32U) {
    point.refuse(option::elements, "rocPRIM takes fewer than 2^32 samples");
  }
  return 0;
}

Program program(const Point& point) {
  const Problem problem(point);
  // GPUs add 64-bit integers atomically only without a sign.
  const DataType& counter = problem.counter;
  return {.file = "histogram/gpu_vendor.cu",
          .constants = {{"SAMPLE", problem.type->signed_kernel_type()},
                        {"COUNTER", counter.bytes == 8 ? "u64" : counter.signed_kernel_type()},
                        {"LEVEL", level_type(problem)->signed_kernel_type()},
                        {"CHANNELS", std::int64_t{problem.channels}},
                        {"ACTIVE_CHANNELS", std::int64_t{problem.active_channels}},
                        {"HAS_LEVELS", problem.has_levels}},
          .code = Code::vendor_library,
          .entry_points = {{"histogram_count", "VendorArguments", sizeof(VendorArguments)}}};
}

Call make_call(const Point& point, const Data& data, Device& device) {
  const Problem& problem = data.problem();
  const Kernel count = device.load(program(point), "histogram_count");
  const auto bytes = std::make_shared<u64>(0);
  VendorArguments arguments{.samples = data.samples(),
                            .pixels = problem.pixels,
                            .counts = data.counts(),
                            .bins = problem.bins,
                            .lower = level_type(problem).bits(problem.first),
                            .upper = level_type(problem).bits(problem.last + 1),
                            .levels = data.levels(),
                            .scratch = nullptr,
                            .scratch_bytes = bytes.get()};
  count(Shape{}, arguments);
  const Buffer scratch = device.allocate(std::max<u64>(*bytes, 1), HugePages::none);
  arguments.scratch = scratch.get();
  return {.launch =
              [count, arguments, scratch, bytes, &data]() mutable {
                arguments.samples = data.samples_to_count();
                count(Shape{}, arguments);
              },
          .scratch = {{scratch, *bytes}}};
}

/// Each test takes a quarter of a minute to compile, and these two reach both of the library's
/// calls.
Names smoke_tests(Kind kind) {
  if (kind == Kind::even) {
    return {"--elements 20011 --dtype float32 --upper 0.7"};
  }
  return kind == Kind::multi_range ? Names{"--elements 20011 --dtype uint8"} : Names{};
}

} // namespace

Benchmark gpu_vendor(Kind kind) {
  return declare(kind,
                 {.path = "cuda-hip vendor",
                  .summary = "CUB's or rocPRIM's device histogram",
                  .device = DeviceKind::gpu,
                  .code = Code::vendor_library,
                  .smoke_tests = smoke_tests(kind)},
                 {.tune = check,
                  .programs = [](const Point& point) { return std::vector{program(point)}; },
                  .make_call = make_call,
                  .level_type = level_type});
}

} // namespace gbench::histogram
