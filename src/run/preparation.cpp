#include "run/preparation.hpp"

#include "backends/compile/kernel_cache.hpp"
#include "backends/compile/sources.hpp"
#include "base/console.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"
#include "run/progress.hpp"
#include "run/recorder.hpp"
#include "run/rows.hpp"
#include "run/schema.hpp"

namespace gbench {
namespace {

Row listed_row(const Benchmark& benchmark, const CheckedPoint& checked) {
  const auto& [backend, device, plan] = checked;
  Row row = describe_point(benchmark, plan.point, &device);
  if (benchmark.rows_are_rivals) {
    name_row(row, plan.cases.front());
  }
  row.set("memory", static_cast<std::int64_t>(plan.memory_bytes));
  if (device.free_memory_bytes > 0) {
    row.set("fits", plan.memory_bytes <= device.free_memory_bytes);
  }
  add_status(row, status::ok, "");
  return row;
}

} // namespace

int list_points(const Request& request, const Steps& steps, Machine& machine) {
  Schema schema = point_schema(steps.jobs());
  add_tag_columns(schema, request.tags);
  Recorder recorder(request, steps, machine, std::move(schema));
  CodePrinter code;
  return recorder.finish_after([&] {
    steps.for_each([&](const Step& step) {
      code.print(step);
      recorder.record(step, step.checked ? listed_row(step.job.benchmark(), *step.checked)
                                         : step.skipped_row());
    });
  });
}

int compile_points(const Request& request, const Steps& steps, Compilation& compilation) {
  compile_ahead(steps, compilation, [](const Step&) { return true; });
  StatusReporter reporter(request.skip_failures);
  CodePrinter code;
  std::set<std::string> compiled;
  std::uint64_t failed = 0;
  steps.for_each([&](const Step& step) {
    code.print(step);
    try {
      if (step.checked) {
        const Images images = compilation.images_of(step.job.benchmark(), *step.checked);
        for (const auto& [program, file] : images.files) {
          compiled.insert(file);
        }
      } else {
        reporter.report(step.describe(), status::skipped, step.why_invalid);
      }
    } catch (const PointFailure& error) {
      reporter.report(step.describe(), status::failed, error.what());
      ++failed;
    }
  });
  if (failed < steps.size()) {
    console::note(
        fmt::format("{} programs are ready in {}", compiled.size(), cache_folder().string()));
  }
  return reporter.exit_code();
}

void begin_compiling(const Job& job, Compilation& compilation) {
  constexpr std::uint64_t most_points = 200;
  for (std::uint64_t index = 0;
       job.benchmark().device == DeviceKind::gpu && index < std::min(job.size(), most_points);
       ++index) {
    if (const std::optional<CheckedPoint> likely = job.check_provisionally(index);
        likely && !compilation.start_without_waiting(job.benchmark(), *likely)) {
      return;
    }
  }
}

void compile_ahead(const Steps& steps, Compilation& compilation,
                   const std::function<bool(const Step&)>& wanted) {
  Progress progress(steps.size());
  steps.for_each([&](const Step& step) {
    progress.show(0, "compiling for " + step.describe());
    if (step.checked && wanted(step)) {
      compilation.start(step.job.benchmark(), *step.checked);
    }
    progress.advance();
  });
  compilation.finish();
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
