#include "benchmarks/stencils/strategy.hpp"

#include "gbench/options.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gbench::stencils {
namespace {

using field_option::data_sets;

/// The data sets in their rotation.
class Rotation {
public:
  Rotation(const Problem& problem, const Point& point, Liberties liberties, Device& device)
      : used_(point.count(data_sets)) {
    sets_.reserve(used_.size());
    for (int number = 0; number < point[data_sets]; ++number) {
      sets_.emplace_back(problem, point, liberties, device, number);
    }
  }

  StencilArguments take_next() {
    last_ = stays_ ? last_ : (last_ + 1) % sets_.size();
    used_[last_] = true;
    return sets_[last_].arguments();
  }

  void restore_results() {
    for (std::size_t number = 0; number < sets_.size(); ++number) {
      if (used_[number]) {
        sets_[number].restore_results();
      }
    }
    used_.assign(used_.size(), false);
  }

  [[nodiscard]] Mismatch check_last() const { return sets_[last_].check(); }

  Mismatch check_the_rest(const std::function<void()>& launch) {
    Mismatch mismatch;
    for (std::size_t other = 1; other < sets_.size() && !mismatch; ++other) {
      launch();
      mismatch = check_last();
    }
    stays_ = true;
    return mismatch ? mismatch : sets_[last_].check_rewritten(launch);
  }

private:
  std::vector<DataSet> sets_;
  std::vector<bool> used_;
  std::size_t last_ = 0;
  bool stays_ = false;
};

Program program_of(const Runner& runner, const Point& point, const Problem& problem,
                   const Recipe& recipe) {
  const bool blocked = point.has(option::storage_block_size);
  Program program{.file = "stencils/" + recipe.file, .constants = recipe.constants};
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
  const auto sets = std::make_shared<Rotation>(problem, point, recipe.liberties, device);
  Case work = runner.make_case(kernel, point, problem, recipe, device,
                               [sets] { return sets->take_next(); });
  work.poison = [sets] { sets->restore_results(); };
  // A batch adds about one tendency a launch to the result, which stays finite. So JAX, which would
  // have to copy the result there and back for each sample, does without.
  if (problem.stencil == Stencil::advection && runner.framework.empty()) {
    work.reset = work.poison;
  }
  work.check = [sets] { return sets->check_last(); };
  work.check_repeated = [sets, launch = work.launch] { return sets->check_the_rest(launch); };
  work.bytes = credited_bytes(problem, point);
  work.footprint = point.count(data_sets) * problem.type.bytes *
                   static_cast<std::uint64_t>(problem.points() * problem.fields());
  return work;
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
  const double bytes =
      scratch + (static_cast<double>(point[data_sets] * recipe.memory_factor) *
                 static_cast<double>(DataSet::memory_bytes(problem, point, recipe.liberties)));
  return {.point = point,
          .memory_bytes = static_cast<std::uint64_t>(std::min(bytes, 0x1p62)),
          .cases = {{name_of(strategy.stencil), point}}};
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
