#include "benchmarks/stream/cases.hpp"

namespace gbench::stream {
namespace {

Case make_case(const PlannedCase& planned, const Implementation& implementation, Device& device,
               const std::shared_ptr<Arrays>& arrays) {
  const Point& point = planned.point;
  const Traffic& traffic = traffic_of(planned.name);
  const Kernel kernel = device.load(implementation.program(point), "stream_" + planned.name);
  const Launch launch = implementation.launch ? implementation.launch(point, traffic) : Launch{};
  StreamArguments arguments = arrays->arguments();
  arguments.tiles_per_block = launch.tiles_per_block;
  const std::function<void()> run = [=] { kernel(launch.shape, arguments); };
  const bool overwrites = traffic.writes_a && !traffic.reads_a();
  // Only nstream reads what it wrote. Its a grows by 14 a round at most, so it stays finite.
  return {.launch = run,
          .reset = [=] { arrays->restore_inputs(); },
          .poison = [arrays, &traffic] { arrays->poison_result(traffic); },
          .check = [arrays, &traffic] { return arrays->check(traffic); },
          .check_repeated = [=] { return overwrites ? arrays->check_rewritten(run) : Mismatch{}; },
          .bytes = traffic.arrays_moved() * array_bytes(point),
          .footprint = traffic.arrays_touched() * array_bytes(point)};
}

} // namespace

Benchmark declare(Benchmark benchmark, const Implementation& implementation) {
  benchmark.programs = [implementation](const Plan& plan) {
    std::vector<Program> programs{verifier_program(plan.point)};
    for (const PlannedCase& planned : plan.cases) {
      programs.push_back(implementation.program(planned.point));
    }
    return programs;
  };
  benchmark.prepare = [implementation](const Plan& plan, Device& device) {
    const auto arrays =
        std::make_shared<Arrays>(plan.point, device, implementation.placement(plan.point));
    std::vector<Case> cases;
    cases.reserve(plan.cases.size());
    for (const PlannedCase& planned : plan.cases) {
      cases.push_back(make_case(planned, implementation, device, arrays));
    }
    return cases;
  };
  return with_problem(std::move(benchmark));
}

} // namespace gbench::stream
