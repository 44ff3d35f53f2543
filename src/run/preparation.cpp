#include "run/preparation.hpp"

#include "backends/compile/kernel_cache.hpp"
#include "backends/compile/sources.hpp"
#include "base/console.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"
#include "run/progress.hpp"
#include "run/recorder.hpp"
#include "run/rows.hpp"

namespace gbench {
namespace {

Row listed_row(const Benchmark& benchmark, const CheckedPoint& checked) {
  const auto& [backend, device, plan] = checked;
  Row row = describe_point(benchmark, plan.point, &device);
  row.set("memory", static_cast<std::int64_t>(plan.memory_bytes));
  if (device.free_memory_bytes > 0) {
    row.set("fits", plan.memory_bytes <= device.free_memory_bytes);
  }
  add_status(row, status::ok, "");
  return row;
}

void compile_point(const Benchmark& benchmark, const CheckedPoint& checked,
                   std::set<fs::path>& compiled) {
  const auto& [backend, device, plan] = checked;
  for (const auto& programs : {benchmark.programs(plan), backend->own_programs()}) {
    for (const Program& program : programs) {
      if (program.code != Code::python) {
        compiled.insert(
            compile_cached(program, plan.point, backend->compiler(program, plan.point)));
      }
    }
  }
}

} // namespace

int list_points(const Request& request, const Steps& steps, Machine& machine) {
  Recorder recorder(request, steps, machine, point_schema(steps.jobs()));
  CodePrinter code;
  return recorder.for_each_step([&](const Step& step) {
    code.print(step);
    recorder.record(step, step.checked ? listed_row(step.job.benchmark(), *step.checked)
                                       : step.skipped_row());
  });
}

int compile_points(const Request& request, const Steps& steps) {
  Progress progress(steps.size());
  Troubles troubles(request.skip_failures);
  CodePrinter code;
  std::set<fs::path> compiled;
  std::uint64_t failed = 0;
  steps.for_each([&](const Step& step) {
    progress.show(0, step.describe());
    code.print(step);
    try {
      if (step.checked) {
        compile_point(step.job.benchmark(), *step.checked, compiled);
      } else {
        troubles.report(step.describe(), status::skipped, step.why_invalid);
      }
    } catch (const PointFailure& error) {
      troubles.report(step.describe(), status::failed, error.what());
      ++failed;
    }
    progress.advance();
  });
  if (failed < steps.size()) {
    console::note(
        fmt::format("{} programs are ready in {}", compiled.size(), cache_folder().string()));
  }
  return troubles.exit_code();
}

void compile_ahead(const Steps& steps, Machine& machine) {
  CompileBatch batch;
  steps.for_each([&](const Step& step) {
    if (step.checked && step.checked->device.kind == DeviceKind::cpu) {
      const auto& [backend, device, plan] = *step.checked;
      for (const Program& program : step.job.benchmark().programs(plan)) {
        batch.add(program, plan.point, backend->compiler(program, plan.point));
      }
    }
  });
  const Progress progress(1);
  progress.show(0, "compiling");
  batch.run(machine.device(cpu_backend_name, 0).units);
}

void CodePrinter::print(const Step& step) {
  if (!step.checked || !step.checked->plan.point[options::print_code]) {
    return;
  }
  const Plan& plan = step.checked->plan;
  for (const Program& program : step.job.benchmark().programs(plan)) {
    const std::string source = program_source(program, plan.point);
    if (!program.trusted && printed_.insert(std::hash<std::string>{}(source)).second) {
      console::print(fmt::format("// {}\n{}", step.describe(), source));
    }
  }
}

} // namespace gbench
