#include "run/runner.hpp"

#include "backends/compile/kernel_cache.hpp"
#include "backends/compile/sources.hpp"
#include "base/console.hpp"
#include "base/signals.hpp"
#include "gbench/options.hpp"
#include "measure/sampling.hpp"
#include "run/context.hpp"
#include "run/execution.hpp"
#include "run/progress.hpp"
#include "run/rows.hpp"
#include "run/sweep_files.hpp"
#include "run/tuner.hpp"
#include "run/tuning_space.hpp"

#include <algorithm>
#include <optional>

namespace gbench {
namespace {

/// A point of one job, valid or with the reason why it is not.
struct Step {
  const Job& job;
  std::uint64_t index;
  /// Counts the points of all jobs.
  std::uint64_t number;
  std::optional<CheckedPoint> checked{};
  std::string why_invalid{};

  [[nodiscard]] std::string describe() const { return job.describe(index); }
};

Row skipped_row(const Step& step) {
  const Point point = step.job.point(step.index);
  std::optional<DeviceInfo> device;
  try {
    device = step.job.device_for(point);
  } catch (const Error&) {
    device.reset(); // the device may be just what makes the point invalid
  }
  Row row = describe_point(step.job.benchmark(), point, device ? &*device : nullptr);
  add_status(row, status::skipped, step.why_invalid);
  return row;
}

class Runner {
public:
  Runner(const Request& request, Machine& machine) : request_(request), machine_(machine) {
    for (const auto& [benchmark, settings] : request.tasks) {
      points_ += jobs_.emplace_back(*benchmark, settings, machine, request.mode).size();
    }
    if (points_ > max_points) {
      throw UsageError("the sweep has {} points, and the limit is 1,000,000; narrow its ranges",
                       points_);
    }
    SweepFiles files(request.destinations);
    // Every rank checks the whole sweep, so that all refuse a bad one alike.
    for_each_step(std::nullopt, [&](const Step& step) {
      if (step.checked) {
        equipment_.add(step.job.benchmark(), *step.checked);
        files.add(step.checked->plan);
        check_tuning(step.checked->plan.point);
      }
    });
    if (request.shard) {
      const auto ranks = static_cast<std::uint64_t>(request.shard->count);
      own_points_ =
          (points_ + ranks - 1 - static_cast<std::uint64_t>(request.shard->number)) / ranks;
    } else {
      own_points_ = points_;
    }
  }

  void measure_all() {
    if (request_.compiles_ahead) {
      compile_ahead();
    }
    Progress progress(own_points_ * static_cast<std::uint64_t>(request_.executions));
    write_rows(result_schema(jobs_), [&](const Step& step, Outputs& outputs) {
      print_code(step);
      for (std::int64_t execution = 0; execution < request_.executions; ++execution) {
        const auto finished = [&](Row row) {
          row.set(column::execution, execution);
          record(step, std::move(row), outputs);
        };
        measure_step(step, progress, finished);
        progress.advance();
      }
    });
  }

  void tune_all(double seconds) {
    if (std::ranges::all_of(jobs_, [](const Job& job) {
          return searched_options(job.benchmark(), job.settings()).empty();
        })) {
      throw UsageError("--tune: `{}` has no unset option to search; --help marks those that it can",
                       jobs_.front().benchmark().path);
    }
    Progress progress(own_points_);
    Schema schema = result_schema(jobs_);
    add_tuning_columns(schema);
    write_rows(std::move(schema), [&](const Step& step, Outputs& outputs) {
      print_code(step);
      const auto finished = [&](Row row) { record(step, std::move(row), outputs); };
      const auto trying = [&](double part, const std::string& what) {
        progress.show(part, step.describe() + ": " + what);
      };
      if (step.checked) {
        console::note(step.describe() + ": " +
                      tune_point(step.job, step.index, *step.checked, seconds, request_.executions,
                                 {trying, finished}));
      } else {
        measure_step(step, progress, finished);
      }
      progress.advance();
    });
  }

  void list_all() {
    write_rows(point_schema(jobs_), [&](const Step& step, Outputs& outputs) {
      if (!step.checked) {
        record(step, skipped_row(step), outputs);
        return;
      }
      print_code(step);
      const auto& [backend, device, plan] = *step.checked;
      Row row = describe_point(step.job.benchmark(), plan.point, &device);
      row.set("memory", static_cast<std::int64_t>(plan.memory_bytes));
      if (device.free_memory_bytes > 0) {
        row.set("fits", plan.memory_bytes <= device.free_memory_bytes);
      }
      add_status(row, status::ok, "");
      record(step, std::move(row), outputs);
    });
  }

  void compile_all() {
    Progress progress(own_points_);
    std::set<fs::path> compiled;
    for_each_step(request_.shard, [&](const Step& step) {
      progress.show(0, step.describe());
      print_code(step);
      try {
        compile_step(step, compiled);
      } catch (const PointFailure& error) {
        report(step.describe(), status::failed, error.what());
      }
      progress.advance();
    });
    console::note(
        fmt::format("{} programs are ready in {}", compiled.size(), cache_folder().string()));
  }

  [[nodiscard]] int exit_code() const { return exit_code_; }

private:
  /// Points are checked anew on each pass rather than kept, so that memory stays flat.
  void for_each_step(const std::optional<Rank>& shard,
                     const std::function<void(const Step&)>& visit) const {
    std::uint64_t number = 0;
    for (const Job& job : jobs_) {
      for (std::uint64_t index = 0; index < job.size(); ++index) {
        throw_if_interrupted();
        Step step{job, index, number++};
        // Dealt out in turn, a sweep's large and small problems reach every rank.
        if (shard && static_cast<std::int64_t>(step.number) % shard->count != shard->number) {
          continue;
        }
        try {
          step.checked = job.check(job.point(index));
        } catch (const InvalidPoint& error) {
          if (!request_.skip_invalid) {
            throw InvalidPoint("{}{}", error.what(),
                               points_ == 1 ? ""
                                            : "\nat " + step.describe() + "; -s skips such points");
          }
          step.why_invalid = error.what();
        }
        visit(step);
      }
    }
  }

  void check_tuning(const Point& point) const {
    if (request_.tuning_seconds && (!point[options::verify] || point[options::profile])) {
      throw UsageError("--tune lets only verified, sampled results win; leave out {}",
                       point[options::profile] ? "--profile" : "--no-verify or GBENCH_VERIFY");
    }
  }

  void compile_ahead() const {
    CompileBatch batch;
    for_each_step(request_.shard, [&](const Step& step) {
      if (step.checked && step.checked->device.kind == DeviceKind::cpu) {
        const auto& [backend, device, plan] = *step.checked;
        for (const Program& program : step.job.benchmark().programs(plan)) {
          batch.add(program, plan.point, backend->compiler(program, plan.point));
        }
      }
    });
    const Progress progress(1);
    progress.show(0, "compiling");
    batch.run(machine_.device(cpu_backend_name, 0).units);
  }

  void write_rows(Schema schema, const std::function<void(const Step&, Outputs&)>& visit) {
    RunFacts facts{.context =
                       [&] {
                         Context context = run_context(request_.command_line, equipment_, machine_);
                         context.emplace_back("/warnings", request_.warnings);
                         return context;
                       },
                   .command_line = request_.command_line};
    for (const auto& [key, device] : equipment_.devices) {
      facts.devices.push_back(device);
    }
    Outputs outputs(request_.destinations, std::move(schema), request_.report, facts);
    try {
      for_each_step(request_.shard, [&](const Step& step) { visit(step, outputs); });
    } catch (const std::exception&) {
      outputs.finish();
      throw;
    }
    outputs.finish();
  }

  static void measure_step(const Step& step, const Progress& progress,
                           const std::function<void(Row)>& finished) {
    const Benchmark& benchmark = step.job.benchmark();
    if (!step.checked) {
      Row row = skipped_row(step);
      for (const PlannedCase& planned : benchmark.rows(step.job.point(step.index))) {
        name_row(row, planned);
        finished(row);
      }
      return;
    }
    const std::vector<PlannedCase>& cases = step.checked->plan.cases;
    const auto starting = [&](std::size_t index) {
      progress.show(static_cast<double>(index) / static_cast<double>(cases.size()),
                    step.describe() + ": " + cases[index].name);
    };
    execute_point(benchmark, *step.checked, {starting, finished});
  }

  void compile_step(const Step& step, std::set<fs::path>& compiled) {
    if (!step.checked) {
      report(step.describe(), status::skipped, step.why_invalid);
      return;
    }
    const auto& [backend, device, plan] = *step.checked;
    for (const auto& programs : {step.job.benchmark().programs(plan), backend->own_programs()}) {
      for (const Program& program : programs) {
        if (program.code != Code::python) {
          compiled.insert(
              compile_cached(program, plan.point, backend->compiler(program, plan.point)));
        }
      }
    }
  }

  void print_code(const Step& step) {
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

  void record(const Step& step, Row row, Outputs& outputs) {
    row.point = step.number;
    if (!request_.keep_samples) {
      row.samples = {};
    }
    const std::string state = row.text(column::status);
    if (state != status::ok) {
      const std::string name = state == status::wrong ? ": " + row.text(column::name) : "";
      report(step.describe() + name, state, row.text(column::reason));
    } else if (row[column::throttled] == Value{true}) {
      console::note(fmt::format("warning: {}: {} ran with the clock under --throttle-threshold; "
                                "check power and cooling",
                                step.describe(), row.text(column::name)));
    }
    request_.observe(row);
    outputs.add(std::move(row));
  }

  void report(const std::string& place, const std::string& state, const std::string& reason) {
    if (state == status::wrong) {
      exit_code_ = exit_code::wrong_result;
    } else if (state == status::failed && !request_.skip_failures) {
      exit_code_ = std::max(exit_code_, exit_code::failure);
    }
    // The cases of one point often share their fate, and once is enough to say so.
    const std::string message = fmt::format("{}: {}: {}", place, state, reason);
    const std::string& news = state == status::skipped ? reason : message;
    if (std::exchange(last_news_, news) != news) {
      (state == status::skipped ? console::note : console::error)(message);
    }
  }

  const Request& request_;
  Machine& machine_;
  std::vector<Job> jobs_;
  std::uint64_t points_ = 0;
  std::uint64_t own_points_ = 0;
  Equipment equipment_;
  std::set<std::size_t> printed_;
  std::string last_news_;
  int exit_code_ = exit_code::success;
};

} // namespace

int run(const Request& request, Machine& machine) {
  Runner runner(request, machine);
  switch (request.mode) {
  case Mode::measure:
    request.tuning_seconds ? runner.tune_all(*request.tuning_seconds) : runner.measure_all();
    break;
  case Mode::list_points:
    runner.list_all();
    break;
  case Mode::compile_only:
    runner.compile_all();
    break;
  }
  return runner.exit_code();
}

} // namespace gbench
