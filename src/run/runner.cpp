#include "run/runner.hpp"

#include "base/console.hpp"
#include "run/execution.hpp"
#include "run/preparation.hpp"
#include "run/progress.hpp"
#include "run/recorder.hpp"
#include "run/rows.hpp"
#include "run/sweep_files.hpp"
#include "run/tuner.hpp"
#include "run/tuning_space.hpp"

#include <algorithm>

namespace gbench {
namespace {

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

void warn_if_unsaved(const Step& step, const Row& kept) {
  if (kept.is_ok() && step.checked && step.checked->plan.saved_to != nullptr) {
    if (const fs::path file = saved_file(step.checked->plan); !fs::exists(file)) {
      console::note(fmt::format("warning: {} is missing; to write it, delete row {} and resume",
                                file.string(), kept.text(column::row)));
    }
  }
}

/// Measures or tunes each point that has no rows yet.
class Runner {
public:
  Runner(const Request& request, const Steps& steps, Machine& machine, Schema schema)
      : request_(request), kept_(request.resumed, steps.jobs(), schema),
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
    const std::vector<Row> rows = planned_rows(step, execution, execution + 1);
    std::vector<std::size_t> missing;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      if (std::optional<Row> kept = kept_.take(rows[index])) {
        warn_if_unsaved(step, *kept);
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
    execute_point(step.job.benchmark(), *step.checked, missing, watchdog_,
                  {starting, finished, [&] { abandon(step, execution + 1); }});
    progress_.advance();
  }

  void tune(const Step& step, const CheckedPoint& checked, double seconds) {
    if (std::vector<Row> kept = kept_.take_search(planned_rows(step, 0, request_.executions));
        !kept.empty()) {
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
    console::note(
        step.describe() + ": " +
        tune_point(step.job, step.index, checked, seconds, request_.executions,
                   {trying, finished, [&](std::int64_t execution) { abandon(step, execution); },
                    watchdog_}));
    progress_.advance();
  }

  [[nodiscard]] std::vector<Row> planned_rows(const Step& step, std::int64_t first_execution,
                                              std::int64_t end) const {
    std::vector<Row> rows;
    for (std::int64_t execution = first_execution; execution < end; ++execution) {
      for (Row& row : step.planned_rows()) {
        row.set(column::execution, execution);
        if (request_.tuning_seconds && step.checked) {
          row.set(column::variant, variant::untuned);
        }
        rows.push_back(std::move(row));
      }
    }
    return rows;
  }

  /// Gives the rest of a point that has ended the sweep its rows, so that --resume goes past it.
  void abandon(const Step& step, std::int64_t first_execution) {
    for (Row& row : planned_rows(step, first_execution, request_.executions)) {
      if (!kept_.take(row)) {
        add_status(row, status::failed, not_run);
        recorder_.record(step, std::move(row));
      }
    }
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
