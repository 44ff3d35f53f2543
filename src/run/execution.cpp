#include "run/execution.hpp"

#include "backends/profiler_range.hpp"
#include "base/text.hpp"
#include "measure/engine.hpp"
#include "results/sink.hpp"
#include "run/rows.hpp"
#include "run/sweep_files.hpp"

namespace gbench {
namespace {

Mismatch find_mismatch(const Case& work, const Measurement& measurement, bool may_launch) {
  const double shortest =
      std::min(measurement.device.best, measurement.batch.value_or(measurement.device).best);
  if (shortest < work.least_seconds) {
    return fmt::format("it returned early: after {}, where {} were asked for",
                       human_seconds(shortest), human_seconds(work.least_seconds));
  }
  const Mismatch mismatch = work.check();
  return !mismatch && may_launch && work.check_repeated ? work.check_repeated() : mismatch;
}

class Execution {
public:
  Execution(const Benchmark& benchmark, const CheckedPoint& checked,
            const std::optional<Trial>& trial)
      : benchmark_(benchmark), checked_(checked), trial_(trial) {
    attempt([&] {
      device_ = checked.backend->open(checked.plan.point);
      cases_ = benchmark.prepare(checked.plan, *device_);
    });
  }

  Row run_case(std::size_t index) {
    const PlannedCase& planned = checked_.plan.cases[index];
    Row row = describe_point(benchmark_, planned.point, &checked_.device);
    name_row(row, planned);
    if (lost_ || cases_.empty() ||
        !attempt([&] { fill(row, planned, cases_[index], sampling_for(index)); })) {
      add_status(row, status::failed, failure_);
    }
    return row;
  }

  void save(std::size_t index) const {
    Sink file(saved_file(checked_.plan));
    if (file.is_own_file()) {
      file.clear();
    }
    cases_[index].save([&](std::string_view text) { file.write(text); });
  }

  [[nodiscard]] bool lost() const { return lost_; }

private:
  bool attempt(const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const PointFailure& error) {
      failure_ = error.what();
      lost_ = device_ && device_->is_lost();
      return false;
    }
  }

  [[nodiscard]] Sampling sampling_for(std::size_t index) const {
    Sampling sampling = sampling_of(checked_.plan.cases[index].point);
    if (trial_) {
      sampling.batches = false;
      sampling.timeout = std::min(sampling.timeout, trial_->timeout);
      sampling.hopeless = trial_->hopeless.empty() ? sampling.hopeless : trial_->hopeless[index];
    }
    return sampling;
  }

  void fill(Row& row, const PlannedCase& planned, const Case& work, const Sampling& sampling) {
    const bool verify = planned.point[options::verify];
    const bool profile = planned.point[options::profile];
    Stopwatch& stopwatch = device_->stopwatch();
    device_->settle();
    Case timed = work;
    if (profile) {
      // A profile has one launch, which is therefore the one that is checked.
      if (verify && work.poison) {
        work.poison();
      }
      timed.launch = [&] {
        const ProfilerRange range(benchmark_.path + " " + planned.name);
        work.launch();
      };
    }
    std::optional<Measurement> measurement = measure(timed, sampling, stopwatch);
    if (!measurement) {
      add_status(row, status::skipped, "a launch takes less than --skip-time");
      return;
    }
    if (measurement->stop_reason == stop_for_loss) {
      add_status(row, status::skipped, "it lost the search");
      row.set(column::time, measurement->device.best);
      return;
    }
    // Checking comes last, to catch a kernel that is right only the first time or spoils its input.
    if (verify && !profile && work.poison) {
      work.poison();
      work.launch();
    }
    if (const Mismatch mismatch =
            verify ? find_mismatch(work, *measurement, !profile) : std::nullopt) {
      add_status(row, status::wrong, *mismatch);
      return;
    }
    add_measurement(row, benchmark_, planned.point, work, *measurement, checked_.device,
                    [&] { return stopwatch.step(); });
    row.samples = std::move(measurement->samples);
  }

  const Benchmark& benchmark_;
  const CheckedPoint& checked_;
  const std::optional<Trial>& trial_;
  std::unique_ptr<OpenDevice> device_;
  std::vector<Case> cases_;
  std::string failure_;
  bool lost_ = false;
};

} // namespace

void execute_point(const Benchmark& benchmark, const CheckedPoint& checked,
                   const Observer& observer, const std::optional<Trial>& trial) {
  observer.starting(0);
  Execution execution(benchmark, checked, trial);
  for (std::size_t index = 0; index < checked.plan.cases.size(); ++index) {
    observer.starting(index);
    Row row = execution.run_case(index);
    const bool saves = row.is_ok() && checked.plan.saved_to != nullptr && !trial;
    observer.finished(std::move(row));
    if (saves) {
      execution.save(index);
    }
  }
  if (execution.lost()) {
    throw DeviceLost("{} has faulted, so the sweep ends here; the rows so far are saved",
                     checked.device.name);
  }
}

} // namespace gbench
