#include "run/runner.hpp"

#include "base/console.hpp"
#include "run/execution.hpp"
#include "run/preparation.hpp"
#include "run/progress.hpp"
#include "run/recorder.hpp"
#include "run/rows.hpp"
#include "run/tuner.hpp"
#include "run/tuning_space.hpp"

#include <algorithm>

namespace gbench {
namespace {

Names paths_of(const std::vector<Job>& jobs) {
  Names paths;
  for (const Job& job : jobs) {
    paths.push_back(job.benchmark().path);
  }
  return paths;
}

Schema schema_for(const Request& request, const std::vector<Job>& jobs) {
  Schema schema = result_schema(jobs);
  if (!request.tuning_seconds) {
    return schema;
  }
  if (std::ranges::all_of(jobs, [](const Job& job) {
        return searched_options(job.benchmark(), job.settings()).empty();
      })) {
    throw UsageError("--tune: `{}` has no unset option to search; --help marks those that it can",
                     jobs.front().benchmark().path);
  }
  add_tuning_columns(schema);
  return schema;
}

/// Measures or tunes each point that has no rows yet.
class Runner {
public:
  Runner(const Request& request, const Steps& steps, Machine& machine, Schema schema)
      : request_(request), kept_(request.resumed, paths_of(steps.jobs()), schema),
        recorder_(request, steps, machine, schema, kept_.size()),
        watchdog_(request.hang_seconds, [this] { recorder_.finish(); }),
        progress_(steps.size() *
                  static_cast<std::uint64_t>(request.tuning_seconds ? 1 : request.executions)) {}

  int run() {
    const int code = recorder_.for_each_step([&](const Step& step) {
      code_.print(step);
      if (request_.tuning_seconds && step.checked) {
        tune(step, *step.checked, *request_.tuning_seconds);
        return;
      }
      for (std::int64_t execution = 0;
           execution < (request_.tuning_seconds ? 1 : request_.executions); ++execution) {
        measure(step, execution);
      }
    });
    kept_.note_strangers();
    return code;
  }

private:
  void measure(const Step& step, std::int64_t execution) {
    const auto finished = [&](Row row) {
      row.set(column::execution, execution);
      recorder_.record(step, std::move(row));
    };
    std::vector<Row> rows = step.planned_rows();
    std::vector<std::size_t> missing;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      rows[index].set(column::execution, execution);
      if (std::optional<Row> kept = kept_.take(rows[index])) {
        recorder_.replay(step, std::move(*kept));
      } else if (step.checked) {
        missing.push_back(index);
      } else {
        finished(rows[index]);
      }
    }
    if (!step.checked || missing.empty()) {
      progress_.skip();
      return;
    }
    const auto starting = [&](std::size_t index) {
      progress_.show(static_cast<double>(index) / static_cast<double>(rows.size()),
                     step.describe() + ": " + rows[index].text(column::name));
    };
    execute_point(step.job.benchmark(), *step.checked, missing, watchdog_, {starting, finished});
    progress_.advance();
  }

  void tune(const Step& step, const CheckedPoint& checked, double seconds) {
    std::vector<Row> defaults;
    for (std::int64_t execution = 0; execution < request_.executions; ++execution) {
      for (Row& row : step.planned_rows()) {
        row.set(column::execution, execution);
        row.set(column::variant, variant::untuned);
        defaults.push_back(std::move(row));
      }
    }
    if (std::vector<Row> kept = kept_.take_search(defaults); !kept.empty()) {
      for (Row& row : kept) {
        recorder_.replay(step, std::move(row));
      }
      progress_.skip();
      return;
    }
    const auto finished = [&](Row row) { recorder_.record(step, std::move(row)); };
    const auto trying = [&](double part, const std::string& what) {
      progress_.show(part, step.describe() + ": " + what);
    };
    console::note(step.describe() + ": " +
                  tune_point(step.job, step.index, checked, seconds, request_.executions,
                             {trying, finished, watchdog_}));
    progress_.advance();
  }

  const Request& request_;
  KeptRows kept_;
  Recorder recorder_;
  Watchdog watchdog_;
  Progress progress_;
  CodePrinter code_;
};

} // namespace

int run(const Request& request, Machine& machine) {
  const Steps steps(request, machine);
  if (request.mode == Mode::list_points) {
    return list_points(request, steps, machine);
  }
  if (request.mode == Mode::compile_only) {
    return compile_points(request, steps);
  }
  Schema schema = schema_for(request, steps.jobs());
  if (request.compiles_ahead) {
    compile_ahead(steps, machine);
  }
  return Runner(request, steps, machine, std::move(schema)).run();
}

} // namespace gbench
