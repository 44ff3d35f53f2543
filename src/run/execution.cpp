#include "run/execution.hpp"

#include "backends/profiler_range.hpp"
#include "base/text.hpp"
#include "measure/engine.hpp"
#include "results/sink.hpp"
#include "run/rows.hpp"
#include "run/sweep_files.hpp"

#include <cmath>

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

/// Only the kernel's own waiting is known beforehand. The rest allows for a slow kernel on a large
/// problem, and for a framework that compiles in its first launch.
double patience_for(const Plan& plan, const Case& work, std::optional<double> hang_seconds) {
  constexpr double least_seconds = 60;
  constexpr double slowest_bytes_per_second = 100e6;
  // A batch of long launches has two, and verifying may take two more.
  constexpr double launches = 4;
  // A profiler replays its launch, and a debugger stops it.
  const double usual =
      plan.point[options::profile]
          ? HUGE_VAL
          : least_seconds + (static_cast<double>(plan.memory_bytes) / slowest_bytes_per_second);
  return std::max(hang_seconds.value_or(usual), 2 * sampling_of(plan.point).recovery_delay) +
         (launches * work.waiting_seconds);
}

class Execution {
public:
  Execution(const Benchmark& benchmark, const CheckedPoint& checked, Watchdog& watchdog,
            const Observer& observer, const std::optional<Trial>& trial)
      : benchmark_(benchmark), checked_(checked), watchdog_(watchdog), observer_(observer),
        trial_(trial) {}

  void run(std::span<const std::size_t> positions) {
    remaining_ = positions;
    observer_.starting(positions.front());
    if (const std::optional<std::string> failure = attempt([&] { set_up(); }, HUGE_VAL)) {
      if (is_lost_) {
        throw Error("{}", give_up(*failure));
      }
      fail(remaining_, *failure);
      return;
    }
    for (; !remaining_.empty(); remaining_ = remaining_.subspan(1)) {
      run_case(remaining_.front());
    }
  }

private:
  void set_up() {
    const Plan& plan = checked_.plan;
    // The system gives out memory that it lacks, and kills the process that then uses it.
    if (checked_.device.kind == DeviceKind::cpu) {
      if (const std::uint64_t free = checked_.backend->free_memory(checked_.device.id);
          plan.memory_bytes > free) {
        throw PointFailure("out of memory: it needs {}, and only {} is still free",
                           human_bytes(static_cast<double>(plan.memory_bytes)),
                           human_bytes(static_cast<double>(free)));
      }
    }
    device_ = checked_.backend->open(plan.point);
    cases_ = benchmark_.prepare(plan, *device_);
    device_->settle();
  }

  void run_case(std::size_t index) {
    observer_.starting(index);
    const Case& work = cases_[index];
    Row row = planned_row(index);
    const std::optional<std::string> failure =
        attempt([&] { fill(row, checked_.plan.cases[index], work, sampling_for(index)); },
                patience_for(checked_.plan, work, watchdog_.hang_seconds()));
    if (failure && is_lost_) {
      throw Error("{}", give_up(*failure));
    }
    if (failure) {
      add_status(row, status::failed, *failure);
    }
    // Saving comes first, since --resume takes a row to mean that its point is done.
    try {
      if (row.is_ok() && checked_.plan.saved_to != nullptr && !trial_) {
        save(work);
      }
    } catch (const FileError&) {
      observer_.finished(std::move(row));
      throw;
    }
    observer_.finished(std::move(row));
  }

  void save(const Case& work) const {
    const fs::path path = saved_file(checked_.plan);
    Sink file(path);
    try {
      work.save([&](std::string_view text) { file.write(text); });
    } catch (const FileError&) {
      if (file.is_own_file()) {
        fs::remove(path); // a part would pass for the whole
      }
      throw;
    }
  }

  /// Returns the failure, if any.
  std::optional<std::string> attempt(const std::function<void()>& step, double patience) {
    try {
      watchdog_.watch(step, patience, [&](const std::string& reason) { return give_up(reason); });
      return std::nullopt;
    } catch (const PointFailure& error) {
      is_lost_ = device_ && device_->is_lost();
      return error.what();
    } catch (const std::bad_alloc&) {
      return "out of host memory";
    }
  }

  [[nodiscard]] Row planned_row(std::size_t index) const {
    return describe_case(benchmark_, checked_.plan.cases[index], checked_.device);
  }

  void fail(std::span<const std::size_t> positions, const std::string& reason) const {
    for (const std::size_t index : positions) {
      Row row = planned_row(index);
      add_status(row, status::failed, reason);
      observer_.finished(std::move(row));
    }
  }

  [[nodiscard]] std::string give_up(const std::string& reason) const {
    fail(remaining_.first(1), reason);
    fail(remaining_.subspan(1), not_run);
    observer_.ending();
    return fmt::format("{}, so the sweep ends here; the rows so far are saved\n--resume with -o "
                       "FILE.csv goes on from the next point",
                       is_lost_ ? checked_.device.name + " has faulted"
                                : "there is no way back from that kernel");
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
    Case timed = work;
    timed.reset = [&] {
      watchdog_.note_progress();
      if (work.reset) {
        work.reset();
      }
    };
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
    watchdog_.note_progress();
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
  Watchdog& watchdog_;
  const Observer& observer_;
  const std::optional<Trial>& trial_;
  /// The cases that have no row yet.
  std::span<const std::size_t> remaining_;
  std::unique_ptr<OpenDevice> device_;
  std::vector<Case> cases_;
  bool is_lost_ = false;
};

} // namespace

void execute_point(const Benchmark& benchmark, const CheckedPoint& checked,
                   std::span<const std::size_t> positions, Watchdog& watchdog,
                   const Observer& observer, const std::optional<Trial>& trial) {
  Execution(benchmark, checked, watchdog, observer, trial).run(positions);
}

} // namespace gbench
