#include "check/measurement.hpp"

#include "check/columns.hpp"
#include "check/gpu_survey.hpp"
#include "check/peer_link.hpp"
#include "check/schedule.hpp"
#include "check/tests.hpp"
#include "gbench/options.hpp"
#include "run/execution.hpp"
#include "run/preparation.hpp"
#include "run/progress.hpp"
#include "run/recorder.hpp"
#include "run/rows.hpp"
#include "run/schema.hpp"

#include <algorithm>
#include <numeric>

namespace gbench::check {
namespace {

Schema check_schema(const Request& request, const Steps& steps) {
  Schema schema = result_schema(steps.jobs());
  schema.insert(std::ranges::find(schema, column::status, &Column::name), check_columns().begin(),
                check_columns().end());
  add_tag_columns(schema, request.tags);
  return schema;
}

Appendix health_appendix(const GpuSurvey& survey) {
  Appendix appendix{"health", {{column::device}, {column::device_uuid}, {"when"}}, {}};
  appendix.schema.insert(appendix.schema.end(), health_columns().begin(), health_columns().end());
  for (const GpuSurvey::Gpu& gpu : survey.gpus()) {
    for (const auto& [when, health] : {std::pair{"before", &gpu.before}, {"after", &gpu.after}}) {
      Row& row = appendix.rows.emplace_back();
      row.set(health_cells(*health));
      row.set({{column::device, std::int64_t{gpu.device.id}},
               {column::device_uuid, gpu.device.uuid},
               {"when", std::string(when)}});
    }
  }
  return appendix;
}

/// For each GPU that is excluded from the tests, this gives the reason by the GPU's id.
using GpuFaults = std::map<std::int64_t, std::string>;

GpuFaults open_gpus(const GpuSurvey& survey, Workers& workers) {
  std::vector<DeviceInfo> devices;
  for (const GpuSurvey::Gpu& gpu : survey.gpus()) {
    devices.push_back(gpu.device);
    if (!gpu.before.fault.empty()) {
      workers.give_up(gpu.device, gpu.before.fault);
    }
  }
  workers.open_all(devices);
  GpuFaults faults;
  for (const GpuSurvey::Gpu& gpu : survey.gpus()) {
    if (const std::string reason = workers.why_not_open(gpu.device); !reason.empty()) {
      faults[gpu.device.id] = gpu.before.fault.empty() ? "it does not open: " + reason : reason;
    }
  }
  return faults;
}

/// Runs the steps, and gives each row what is known of its GPU and of the node.
class CheckRun {
public:
  CheckRun(const Options& options, GpuSurvey& survey, GpuFaults faults, const Executor& executor,
           Recorder& recorder)
      : options_(options), survey_(survey), faults_(std::move(faults)), executor_(executor),
        recorder_(recorder) {}

  void run(const Steps& steps) {
    try {
      compile_ahead(steps, executor_.compilation,
                    [&](const Step& step) { return why_left_out(step).empty(); });
      Progress progress(steps.size());
      steps.for_each_group(0, [&](const Group& group) { run_group(group, progress); });
      for (const auto& [backend, id] : executor_.workers.end_all()) {
        if (backend != cpu_backend_name) {
          faults_.try_emplace(id, "its clean-up has hung");
        }
      }
      survey_.read_again();
    } catch (const std::exception&) {
      record_last_rows(&GpuSurvey::Gpu::before);
      throw;
    }
    last_rows_.back().second.set(column::check_finished, true);
    record_last_rows(&GpuSurvey::Gpu::after);
  }

private:
  [[nodiscard]] const GpuSurvey::Gpu* gpu_of(const Step& step) const {
    return step.job.benchmark().device == DeviceKind::gpu
               ? survey_.find(step.job.point(step.index)[options::device])
               : nullptr;
  }

  [[nodiscard]] const GpuSurvey::Gpu* peer_of(const Step& step) const {
    const std::optional<int> peer = step.checked ? step.checked->plan.peer : std::nullopt;
    return peer ? survey_.find(*peer) : nullptr;
  }

  /// Returns an empty text if the step is to run.
  [[nodiscard]] std::string why_left_out(const Step& step) const {
    const GpuSurvey::Gpu* const own = gpu_of(step);
    if (own == nullptr && !options_.tests_cpu) {
      return cpu_left_out;
    }
    const GpuSurvey::Gpu* const peer = peer_of(step);
    for (const GpuSurvey::Gpu* gpu : {own, peer}) {
      if (gpu != nullptr && faults_.contains(gpu->device.id)) {
        return fmt::format("GPU {} is not usable", gpu->device.id);
      }
    }
    if (peer != nullptr && peer->before.is_exclusive) {
      return "the peer is in exclusive mode, and so takes no second process";
    }
    if (peer != nullptr && has_peer_copy_failed_) {
      return "an earlier copy between two GPUs has hung or crashed";
    }
    return step.why_invalid;
  }

  void run_group(const Group& group, Progress& progress) {
    std::vector<Assignment> points;
    std::size_t cases = 0;
    for (const Step& step : group) {
      if (const std::string reason = why_left_out(step); step.checked && reason.empty()) {
        points.push_back(assignment_of(step, *step.checked));
        cases = std::max(cases, step.checked->plan.cases.size());
      } else {
        for (Row& row : step.planned_rows()) {
          add_status(row, status::skipped, reason);
          add(step, std::move(row));
        }
      }
    }
    std::vector<std::size_t> positions(cases);
    std::iota(positions.begin(), positions.end(), 0);
    executor_.run(points, positions,
                  [&](std::size_t /*position*/) { progress.show(0, group.front().describe()); });
    std::ranges::for_each(group, [&](const Step& /*step*/) { progress.advance(); });
  }

  /// A GPU that has ended its worker is excluded, since each further try might cost another time
  /// limit.
  Assignment assignment_of(const Step& step, const CheckedPoint& checked) {
    const auto is_lost = std::make_shared<bool>(false);
    const auto give_up = [this, &device = checked.device](const std::string& reason) {
      if (device.kind == DeviceKind::gpu && faults_.try_emplace(device.id, reason).second) {
        executor_.workers.give_up(device, reason);
      }
    };
    const auto finished = [=, this, &step](std::size_t /*position*/, Row row) {
      if (const GpuSurvey::Gpu* peer = peer_of(step); *is_lost && peer != nullptr) {
        // Either end may be at fault, so neither is excluded.
        has_peer_copy_failed_ = true;
        row.set(column::reason,
                fmt::format("the copy to GPU {} has failed, and either GPU may be the cause: {}",
                            peer->device.id, row.text(column::reason)));
      } else if (*is_lost) {
        give_up(fmt::format("in `{}`, {}", step.job.benchmark().path, row.text(column::reason)));
      }
      add(step, std::move(row));
    };
    return {step.job.benchmark(), checked, finished, [is_lost] { *is_lost = true; },
            [=](const std::string& reason) { give_up("in its clean-up, " + reason); }};
  }

  void add(const Step& step, Row row) {
    const std::string& path = step.job.benchmark().path;
    if (path == path::gpu_launch || path == path::cpu_launch) {
      // These wait for the second reading of the health.
      last_rows_.emplace_back(step, std::move(row));
    } else {
      record(step, std::move(row), &GpuSurvey::Gpu::before);
    }
  }

  void record_last_rows(GpuHealth GpuSurvey::Gpu::* reading) {
    for (auto& [step, row] : last_rows_) {
      record(step, std::move(row), reading);
    }
  }

  void record(const Step& step, Row row, GpuHealth GpuSurvey::Gpu::* reading) {
    row.set(survey_.node_cells());
    row.set({{column::execution, std::int64_t{0}}, {column::check, options_.level}});
    row.set(column::local_ranks, known(local_ranks_));
    if (options_.expected_gpus) {
      row.set(column::expected_gpus, *options_.expected_gpus);
    }
    if (const GpuSurvey::Gpu* gpu = gpu_of(step)) {
      row.set(health_cells(gpu->*reading));
      if (faults_.contains(gpu->device.id)) {
        row.set(column::gpu_fault, faults_.at(gpu->device.id));
      }
      if (step.job.benchmark().path == path::transfer && local_ranks_ > 1) {
        row.set(column::together, true);
      }
      if (const GpuSurvey::Gpu* peer = peer_of(step)) {
        row.set(peer_link_cells(*gpu, *peer));
      }
    }
    recorder_.record(step, std::move(row));
  }

  const Options& options_;
  GpuSurvey& survey_;
  GpuFaults faults_;
  const Executor& executor_;
  Recorder& recorder_;
  std::vector<std::pair<Step, Row>> last_rows_;
  std::int64_t local_ranks_ = launcher_rank().value_or(Rank{}).local_count;
  bool has_peer_copy_failed_ = false;
};

} // namespace

void measure(Request request, const Options& options, const std::vector<Benchmark>& benchmarks,
             Machine& machine, Workers& workers,
             const std::function<Appendix(const Spool& rows)>& judge) {
  Worker::seconds_to_exit = options.hang_seconds;
  ChildProcess::seconds_to_die = options.hang_seconds / 5;
  workers.set_limits(
      {.listing = 2 * options.hang_seconds, .opening = 1.5 * options.hang_seconds, .attempts = 1});
  GpuSurvey survey(options, machine, workers);
  GpuFaults faults = open_gpus(survey, workers);
  std::vector<DeviceInfo> gpus;
  for (const GpuSurvey::Gpu& gpu : survey.gpus()) {
    gpus.push_back(machine.device(gpu.device.backend, gpu.device.id));
  }
  // With nothing to test, the CPU's skipped rows still carry what is known of the node.
  const bool has_cpu = options.tests_cpu || gpus.empty();
  request.tasks =
      schedule(options, benchmarks, gpus,
               has_cpu ? std::optional(machine.device(cpu_backend_name, 0)) : std::nullopt);
  request.together = true;
  request.skip_invalid = true;
  request.reports_statuses = false;
  Spool rows;
  request.copy_of_rows = &rows;

  Compilation compilation(workers);
  const Steps steps(request, machine, [](const Job& /*job*/) {});
  OutputFiles files;
  steps.files().lock(files, request.earlier_bytes);
  const Executor executor{.workers = workers,
                          .compilation = compilation,
                          .files = files,
                          .hang_seconds = options.hang_seconds,
                          .gpu_set_up_seconds = options.hang_seconds};
  Recorder recorder(request, steps, machine, check_schema(request, steps), &files);
  recorder.finish_after([&] {
    CheckRun(options, survey, std::move(faults), executor, recorder).run(steps);
    for (const Appendix& appendix : {health_appendix(survey), judge(rows)}) {
      recorder.add_appendix(appendix.key, appendix.schema, appendix.rows);
    }
  });
}

} // namespace gbench::check
