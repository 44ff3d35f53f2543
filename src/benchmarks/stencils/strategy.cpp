#include "benchmarks/stencils/strategy.hpp"

#include "benchmarks/rotation.hpp"
#include "gbench/options.hpp"
#include "gbench/peaks.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gbench::stencils {
namespace {

using field_option::data_sets;

Program program_of(const Runner& runner, const Point& point, const Problem& problem,
                   const Recipe& recipe) {
  const bool blocked = point.has(option::storage_block_size);
  Program program{
      .file = "stencils/" + recipe.file,
      .constants = recipe.constants,
      .entry_points = {{"stencil_kernel", "StencilArguments", sizeof(StencilArguments)}}};
  std::string stencil =
      problem.stencil == Stencil::diffusion ? "diffusion" : name_of(problem.stencil);
  std::ranges::replace(stencil, '-', '_');
  const Constants arithmetic =
      problem.stencil == Stencil::advection
          ? Constants{{"COMPONENTS", std::int64_t{problem.components}}}
          : Constants{{"STENCIL", stencil}, {"AXES", std::int64_t{problem.axes}}};
  program.constants.insert(program.constants.end(), arithmetic.begin(), arithmetic.end());
  program.constants.insert(
      program.constants.end(),
      {{"REAL", problem.type.kernel_type()},
       {"INNER_AXIS", static_cast<std::int64_t>(blocked ? 3 : problem.order[0])},
       {"MIDDLE_AXIS", static_cast<std::int64_t>(blocked ? 0 : problem.order[1])}});
  runner.complete(program, point, problem, recipe);
  return program;
}

Case make_case(const Runner& runner, const Strategy& strategy, const Point& point, Device& device) {
  const Problem problem(strategy.stencil, point);
  const Recipe recipe = strategy.recipe(point, problem);
  const Kernel kernel = device.load(program_of(runner, point, problem, recipe), "stencil_kernel");
  const auto scratch = std::make_shared<ReferenceScratch>(problem, device);
  const auto sets = std::make_shared<Rotation<DataSet>>(point[data_sets], [&](int number) {
    return DataSet(problem, point, recipe.needs, device, scratch, number, recipe.divided_axis);
  });
  Case work = runner.make_case(kernel, point, problem, recipe, device,
                               [sets] { return sets->take_next(); });
  work.verifier = sets;
  // A batch adds about one tendency a launch to the result, which stays finite. So JAX, which would
  // have to copy the result there and back, does without unless it is verified.
  if (problem.stencil == Stencil::advection && runner.framework.empty()) {
    work.reset = [sets] { sets->restart_used(std::mem_fn(&DataSet::restart)); };
  }
  work.bytes = compulsory_bytes(problem);
  work.credited_bytes = credited_bytes(problem, point);
  work.operations = operations_of(problem);
  work.peak_operations = peak_operations(device.info(), Pipeline::vector, problem.type.name);
  work.footprint = point.count(data_sets) * problem.type.bytes *
                   static_cast<std::uint64_t>(problem.points() * problem.fields());
  return work;
}

std::vector<IdleOption> idle_options(const Runner& runner, const Problem& problem) {
  std::vector<IdleOption> idle;
  if (problem.stencil == Stencil::empty) {
    idle.push_back({&options::seed, "the empty stencil reads no data"});
  } else if (problem.stencil != Stencil::diffusion && problem.stencil != Stencil::advection) {
    idle.push_back({&option::count_bytes, "both ways count the same bytes for this stencil"});
  }
  if (!runner.framework.empty()) {
    idle.push_back({&options::compiler, "gbench compiles only the verifier of a Python kernel"});
  }
  return idle;
}

Plan check(const Runner& runner, const Strategy& strategy, Point point, const DeviceInfo& device) {
  const Problem problem(strategy.stencil, point);
  strategy.tune(point, problem, device);
  choose_storage(point, problem, device);
  const Recipe recipe = strategy.recipe(point, problem);
  if (runner.check) {
    runner.check(point, problem, recipe, device);
  }
  const auto scratch = static_cast<double>(point.value_or(options::threads, 0)) *
                       static_cast<double>(recipe.thread_scratch_bytes);
  const double set_bytes =
      (recipe.memory_factor *
       static_cast<double>(DataSet::field_bytes(problem, point, recipe.needs))) +
      static_cast<double>(DataSet::verifier_bytes(problem, point));
  const double bytes = scratch + (static_cast<double>(point[data_sets]) * set_bytes) +
                       static_cast<double>(ReferenceScratch::bytes(problem, device.kind));
  Plan plan{.point = point,
            .memory_bytes = static_cast<std::uint64_t>(std::min(bytes, 0x1p62)),
            .cases = {{name_of(strategy.stencil), point}},
            .idle_options = idle_options(runner, problem)};
  if (strategy.annotate) {
    strategy.annotate(plan, problem);
  }
  return plan;
}

} // namespace

Benchmark declare(const Runner& runner, const Strategy& strategy) {
  const Stencil stencil = strategy.stencil;
  const bool basic = stencil < Stencil::diffusion;
  const bool is_named = !strategy.name.empty();
  Benchmark benchmark{.path = fmt::format("stencils {} {} {}", runner.backend,
                                          basic ? "basic" : name_of(stencil),
                                          is_named ? strategy.name : name_of(stencil)),
                      .summary = is_named ? strategy.summary : summary_of(stencil),
                      .work = memory_traffic(traffic_of(stencil)),
                      .example = "--domain '[n=128-1024:*2]' '[n=]' 80 --dtype float32",
                      .device = runner.device,
                      .code = runner.framework.empty() ? Code::kernels : Code::python,
                      .framework = runner.framework,
                      .fastest = strategy.name == "tuned",
                      .headline = {.averages_rate = true},
                      .parameters = problem_parameters(stencil),
                      .columns = runner.columns};
  for (const Parameters& more :
       {strategy.parameters, runner.parameters,
        Parameters{&field_option::alignment, &field_option::huge_pages,
                   &field_option::offset_allocations, &data_sets, &option::count_bytes}}) {
    benchmark.parameters.insert(benchmark.parameters.end(), more.begin(), more.end());
  }
  for (const std::string& options : strategy.smoke_tests) {
    benchmark.smoke_tests.push_back("--domain 71 19 5 --dtype float32 " + options);
  }
  benchmark.work.states_operations = true;
  benchmark.rows = [stencil](const Point& point) {
    return std::vector<PlannedCase>{{name_of(stencil), point}};
  };
  benchmark.check = [&runner, strategy](Point point, const DeviceInfo& device) {
    return check(runner, strategy, std::move(point), device);
  };
  benchmark.programs = [&runner, strategy](const Plan& plan) {
    const Problem problem(strategy.stencil, plan.point);
    return std::vector{verifier_program(problem), program_of(runner, plan.point, problem,
                                                             strategy.recipe(plan.point, problem))};
  };
  benchmark.prepare = [&runner, strategy](const Plan& plan, Device& device) {
    return std::vector{make_case(runner, strategy, plan.point, device)};
  };
  return benchmark;
}

} // namespace gbench::stencils
