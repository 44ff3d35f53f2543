#include "benchmarks/histogram/cases.hpp"

#include "base/text.hpp"
#include "benchmarks/histogram/sample_file.hpp"
#include "gbench/options.hpp"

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

void annotate(Plan& plan) {
  const Point& point = plan.point;
  const bool has_file = point.has(option::input);
  if (point.value_or(option::levels, "") != "jittered" &&
      (has_file || point.value_or(option::entropy, 1) == 0)) {
    plan.idle_options.push_back({&options::seed, has_file
                                                     ? "the samples come from --input"
                                                     : "with --entropy 0 all samples are equal"});
  }
  if (has_file && inspect_sample_file(point[option::input]).looks_like_text) {
    plan.notes.push_back(fmt::format(
        "warning: --input {} looks like text, but is read as raw values; convert it with "
        "numpy.loadtxt and numpy.save",
        point[option::input]));
  }
}

Case make_case(const Point& point, Device& device, const Implementation& implementation,
               Code code) {
  const Problem problem(point);
  const auto data = std::make_shared<Data>(point, device, implementation.level_type(problem));
  const Call call = implementation.make_call(point, *data, device);
  std::uint64_t scratch_bytes = 0;
  for (const Scratch& scratch : call.scratch) {
    scratch_bytes += scratch.bytes;
  }
  return {.launch = call.launch,
          .verifier = point[options::verify]
                          ? make_verifier(point, device, data,
                                          CountTolerance(point, device.info(), code), call.scratch)
                          : nullptr,
          .save = [data](const auto& write) { write_counts(*data, write); },
          .results =
              [=] { return Results{{scratch_column, static_cast<std::int64_t>(scratch_bytes)}}; },
          .bytes = (problem.pixels * problem.active_channels * problem.type->bytes) +
                   problem.count_bytes(),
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
  const Code code = benchmark.code;

  benchmark.rows = [kind](const Point& point) {
    return std::vector<PlannedCase>{{name_of(kind), point}};
  };
  benchmark.check = [=](Point point, const DeviceInfo& device) {
    resolve_problem(kind, point, device);
    const Problem resolved(point);
    const std::uint64_t scratch = implementation.tune(point, resolved, device);
    Plan plan{.point = point,
              .memory_bytes =
                  Data::memory_bytes(resolved) +
                  Reference::memory_bytes(resolved, CountTolerance(point, device, code)) + scratch,
              .cases = {{name_of(kind), point}},
              .saved_to = point.has(option::save_counts) ? &option::save_counts : nullptr};
    for (const Text* file : {&option::input, &option::levels_file}) {
      if (point.has(*file)) {
        plan.input_files.push_back(point[*file]);
      }
    }
    annotate(plan);
    return plan;
  };
  benchmark.programs = [=](const Plan& plan) {
    std::vector programs = implementation.programs(plan.point);
    programs.insert(programs.begin(), verifier_program(plan.point));
    return programs;
  };
  benchmark.prepare = [=](const Plan& plan, Device& device) {
    return std::vector{make_case(plan.point, device, implementation, code)};
  };
  return benchmark;
}

} // namespace gbench::histogram
