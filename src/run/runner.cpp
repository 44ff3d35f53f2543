#include "run/runner.hpp"

#include "base/console.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"
#include "run/execution.hpp"
#include "run/preparation.hpp"
#include "run/progress.hpp"
#include "run/recorder.hpp"
#include "run/schema.hpp"
#include "run/sweep_files.hpp"
#include "run/tuner.hpp"
#include "run/tuning_space.hpp"

#include <algorithm>

namespace gbench {
namespace {

Schema schema_for(const Request& request, const std::vector<Job>& jobs) {
  Schema schema = result_schema(jobs);
  add_tag_columns(schema, request.tags);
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
    if (const fs::path file = saved_file(step.checked->plan);
        bytes_in(file) == 0 && !fs::is_other(file)) {
      console::note(fmt::format("warning: {} is missing; to write it, delete row {} and resume",
                                file.string(), kept.text(column::row)));
    }
  }
}

/// Returns the finished share of the burn that gave this row, or nothing if the burn is over or the
/// row is not a burn's.
std::optional<double> part_of_burn(const Row& row) {
  const double part = row.number(column::elapsed) / row.number(options::duration.name);
  return part < 1 ? std::optional(part) : std::nullopt;
}

/// Measures or tunes each point that has no rows yet.
class Runner {
public:
  Runner(const Request& request, const Steps& steps, Machine& machine, const Executor& executor,
         Schema schema)
      : request_(request), steps_(steps), executor_(executor),
        kept_(request.resumed, steps.jobs(), schema, executor.files),
        recorder_(request, steps, machine, schema, &executor.files, kept_.size()) {}

  int run() {
    const int code = recorder_.finish_after([&] {
      compile_ahead(steps_, executor_.compilation, [&](const Step& step) {
        return kept_.size() == 0 || !kept_.has_all(planned_rows(step, 0, request_.executions));
      });
      // A search repeats only its last measurement, and does so itself.
      const std::int64_t sweeps = request_.tuning_seconds ? 1 : request_.executions;
      Progress progress(steps_.size() * static_cast<std::uint64_t>(sweeps));
      for (std::int64_t execution = 0; execution < sweeps; ++execution) {
        if (execution > 0) {
          executor_.workers.end_all();
        }
        steps_.for_each_group(execution,
                              [&](const Group& group) { run_group(group, execution, progress); });
      }
    });
    kept_.warn_of_unmatched_rows();
    return code;
  }

private:
  void run_group(const Group& group, std::int64_t execution, Progress& progress) {
    for (const Step& step : group) {
      code_.print(step);
    }
    const Step& first = group.front();
    const bool took_time = request_.tuning_seconds && first.checked
                               ? tune(first, *first.checked, *request_.tuning_seconds, progress)
                               : measure(group, execution, progress);
    for (std::size_t step = 0; step < group.size(); ++step) {
      took_time ? progress.advance() : progress.skip();
    }
  }

  /// Passes on the rows that need no measuring, and returns the positions of the others.
  std::set<std::size_t> missing_cases(const Step& step, std::int64_t execution) {
    std::set<std::size_t> missing;
    std::vector<Row> rows = planned_rows(step, execution, execution + 1);
    for (std::size_t position = 0; position < rows.size(); ++position) {
      if (std::optional<Row> kept = kept_.take(rows[position])) {
        warn_if_unsaved(step, *kept);
        recorder_.replay(step, std::move(*kept));
      } else if (step.checked) {
        missing.insert(position);
      } else {
        recorder_.record(step, std::move(rows[position]));
      }
    }
    return missing;
  }

  /// A device whose row is kept still runs beside one whose row is missing, as its load.
  bool measure(const Group& group, std::int64_t execution, const Progress& progress) {
    std::vector<Assignment> points;
    std::set<std::size_t> positions;
    for (const Step& step : group) {
      const std::set<std::size_t> missing = missing_cases(step, execution);
      positions.insert(missing.begin(), missing.end());
      if (step.checked) {
        points.push_back({step.job.benchmark(), *step.checked,
                          [=, this, &step, &progress](std::size_t position, Row row) {
                            if (missing.contains(position)) {
                              row.set(column::execution, execution);
                              const std::optional<double> part = part_of_burn(row);
                              recorder_.record(step, std::move(row));
                              if (part) {
                                progress.show(*part, step.job.benchmark().path);
                              }
                            }
                          }});
      }
    }
    if (positions.empty()) {
      return false;
    }
    const std::vector<PlannedCase>& cases = points.front().checked.plan.cases;
    executor_.run(points, {positions.begin(), positions.end()}, [&](std::size_t position) {
      position = std::min(position, cases.size() - 1);
      progress.show(static_cast<double>(position) / static_cast<double>(cases.size()),
                    group.front().describe() + ": " + cases[position].name);
    });
    return true;
  }

  bool tune(const Step& step, const CheckedPoint& checked, double seconds,
            const Progress& progress) {
    if (std::vector<Row> kept = kept_.take_search(planned_rows(step, 0, request_.executions));
        !kept.empty()) {
      for (Row& row : kept) {
        recorder_.replay(step, std::move(row));
      }
      return false;
    }
    const auto finished = [&](Row row) { recorder_.record(step, std::move(row)); };
    const auto trying = [&](double part, const std::string& what) {
      progress.show(part, step.describe() + ": " + what);
    };
    console::note(step.describe() + ": " +
                  tune_point(step.job, step.index, checked, seconds, request_.executions, executor_,
                             {trying, finished}));
    return true;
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

  const Request& request_;
  const Steps& steps_;
  const Executor& executor_;
  KeptRows kept_;
  Recorder recorder_;
  CodePrinter code_;
};

} // namespace

int run(const Request& request, Machine& machine, Workers& workers) {
  Compilation compilation(workers);
  const Steps steps(request, machine, [&](const Job& job) {
    if (request.mode == Mode::measure && !request.resumed && !request.shard) {
      begin_compiling(job, compilation);
    }
  });
  if (request.mode == Mode::list_points) {
    return list_points(request, steps, machine);
  }
  if (request.mode == Mode::compile_only) {
    return compile_points(request, steps, compilation);
  }
  Schema schema = schema_for(request, steps.jobs());
  OutputFiles files;
  steps.files().lock(files, request.earlier_bytes);
  const Executor executor{workers, compilation, files, request.hang_seconds, request.keep_samples};
  return Runner(request, steps, machine, executor, std::move(schema)).run();
}

} // namespace gbench
