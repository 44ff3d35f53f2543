#include "benchmarks/histogram/cases.hpp"

#include "base/console.hpp"
#include "base/text.hpp"
#include "benchmarks/histogram/reference.hpp"

#include <fmt/format.h>

namespace gbench::histogram {
namespace {

const std::string scratch_column = "scratch-bytes";

void write_counts(const Data& data, const std::function<void(std::string_view)>& write) {
  write("channel,bin,count\n");
  for (std::uint32_t channel = 0; channel < data.problem().active_channels; ++channel) {
    data.read_counts(channel, [&](std::uint32_t bin, const std::vector<std::uint64_t>& counts) {
      std::string text;
      for (const std::uint64_t count : counts) {
        text += fmt::format("{},{},{}\n", channel, bin++, count);
      }
      write(text);
    });
  }
}

Case make_case(const Point& point, Device& device, const Implementation& implementation,
               bool lenient) {
  const Problem problem(point);
  const auto data = std::make_shared<Data>(point, device, implementation.level_type(problem));
  const auto reference = std::make_shared<Reference>(point, device, *data, lenient);
  const Call call = implementation.make_call(point, *data, device);
  const auto check = [reference, all = problem.pixels * problem.active_channels] {
    Mismatch mismatch = reference->check();
    if (const std::uint64_t counted = reference->counted_samples(); !mismatch && counted < all) {
      console::note(
          fmt::format("{} of {} samples lie outside --lower and --upper, and are not counted",
                      all - counted, all));
    }
    return mismatch;
  };
  return {
      .launch = call.launch,
      .poison = [data] { data->poison_counts(); },
      .check = check,
      .check_repeated = [=] { return reference->check_changed_samples(call.launch); },
      .save = [data](const auto& write) { write_counts(*data, write); },
      .results =
          [=] { return Results{{scratch_column, static_cast<std::int64_t>(call.scratch_bytes)}}; },
      .bytes =
          (problem.pixels * problem.active_channels * problem.type->bytes) + problem.count_bytes(),
      .footprint = problem.sample_bytes() + problem.count_bytes()};
}

} // namespace

Benchmark declare(Kind kind, Benchmark benchmark, const Implementation& implementation) {
  const Names words = split(benchmark.path, ' ');
  benchmark.path = fmt::format("histogram {} {} {}", words[0], name_of(kind), words[1]);
  benchmark.work =
      memory_traffic("The samples of the active channels, and the counts, each once. Zeroing the "
                     "counts and any preparation are timed. bandwidth is those bytes over the "
                     "median time, in GB/s.");
  benchmark.example = "--bins '[32,2000,60000]' --entropy '[1,0.201]'";
  benchmark.first_choice = kind == Kind::even;
  benchmark.headline.averages_rate = true;
  const Parameters problem = problem_parameters(kind);
  benchmark.parameters.insert(benchmark.parameters.begin(), problem.begin(), problem.end());
  benchmark.columns = {{.name = scratch_column, .unit = Unit::bytes}};
  const bool lenient = benchmark.code == Code::vendor_library;

  benchmark.rows = [kind](const Point& point) {
    return std::vector<PlannedCase>{{name_of(kind), point}};
  };
  benchmark.check = [=](Point point, const DeviceInfo& device) {
    resolve_problem(kind, point, device);
    const Problem resolved(point);
    const std::uint64_t scratch = implementation.tune(point, resolved, device);
    Plan plan{.point = point,
              .memory_bytes = Data::memory_bytes(resolved) +
                              Reference::memory_bytes(resolved, lenient) + scratch,
              .cases = {{name_of(kind), point}},
              .saved_to = point.has(option::save_counts) ? &option::save_counts : nullptr};
    for (const Text* file : {&option::input, &option::levels_file}) {
      if (point.has(*file)) {
        plan.input_files.push_back(point[*file]);
      }
    }
    return plan;
  };
  benchmark.programs = [=](const Plan& plan) {
    std::vector programs = implementation.programs(plan.point);
    programs.insert(programs.begin(), verifier_program(plan.point));
    return programs;
  };
  benchmark.prepare = [=](const Plan& plan, Device& device) {
    return std::vector{make_case(plan.point, device, implementation, lenient)};
  };
  return benchmark;
}

} // namespace gbench::histogram
