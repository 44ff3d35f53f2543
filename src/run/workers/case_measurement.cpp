#include "run/workers/case_measurement.hpp"

#include "backends/profiler_range.hpp"
#include "base/text.hpp"
#include "measure/engine.hpp"
#include "run/rows.hpp"

#include <fmt/core.h>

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

Sampling sampling_for(const Point& point, const order::Measure& order) {
  Sampling sampling = sampling_of(point);
  sampling.batches = sampling.batches && order.batches;
  sampling.timeout = std::min(sampling.timeout, order.timeout);
  sampling.hopeless = order.give_up_above;
  return sampling;
}

} // namespace

Row measure_case(const Benchmark& benchmark, const PlannedCase& planned, const Case& work,
                 const DeviceInfo& device, Stopwatch& stopwatch, const order::Measure& order,
                 const Supervision& supervision) {
  const bool verify = planned.point[options::verify];
  const bool profile = planned.point[options::profile];
  Case timed = work;
  timed.reset = [&] {
    supervision.note_progress();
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
      const ProfilerRange range(benchmark.path + " " + planned.name);
      work.launch();
    };
  }
  std::optional<Measurement> measurement =
      measure(timed, sampling_for(planned.point, order), stopwatch, [&] {
        if (order.together) {
          supervision.wait_at_barrier({});
        }
      });
  Row row;
  if (!measurement) {
    add_status(row, status::skipped, "a launch takes less than --skip-time");
    return row;
  }
  if (measurement->stop_reason == stop_for_loss) {
    add_status(row, status::skipped, "it lost the search");
    row.set(column::time, measurement->device.best);
    return row;
  }
  if (order.together) {
    // If this device went idle, a slower one would take its last samples alone.
    supervision.wait_at_barrier([&] {
      timed.reset();
      stopwatch.time_on_host(work.launch, true);
    });
  }
  supervision.note_progress();
  // Checking comes last, to catch a kernel that is right only the first time or spoils its input.
  if (verify && !profile && work.poison) {
    work.poison();
    work.launch();
  }
  if (const Mismatch mismatch =
          verify ? find_mismatch(work, *measurement, !profile) : std::nullopt) {
    add_status(row, status::wrong, *mismatch);
    return row;
  }
  add_measurement(row, benchmark, planned.point, work, *measurement, device,
                  [&] { return stopwatch.step(); });
  if (order.keeps_samples) {
    row.samples = std::move(measurement->samples);
  }
  return row;
}

} // namespace gbench
