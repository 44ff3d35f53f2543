#include "run/workers/case_measurement.hpp"

#include "backends/profiler_range.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"
#include "measure/engine.hpp"
#include "run/counters.hpp"
#include "run/rows.hpp"
#include "run/telemetry_columns.hpp"
#include "run/workers/burn_measurement.hpp"

namespace gbench {
namespace {

Sampling sampling_for(const Point& point, const order::Measure& order) {
  Sampling sampling = sampling_of(point);
  sampling.batches = sampling.batches && !order.is_trial;
  sampling.timeout = std::min(sampling.timeout, order.timeout);
  sampling.give_up_above = order.give_up_above;
  return sampling;
}

/// Each pass starts as a sample does, and is checked like one.
CounterReader::Replay replay_of(const Case& work, bool is_cold, OpenDevice& device,
                                Verification& verification) {
  const auto before = [&, is_cold] {
    verification.prepare_replay(is_cold ? Before::cold_sample : Before::warm_sample);
    work.reset();
    if (is_cold) {
      device.stopwatch().evict_caches();
    }
    device.wait_for(Streams::all);
  };
  const auto launch = [&] {
    work.launch();
    device.wait_for(Streams::all);
  };
  return {before, launch,
          [&, pass = 0]() mutable { verification.check("counter pass", ++pass, 1, 0); }};
}

/// Throws WrongResult.
Row sample_and_verify(const Benchmark& benchmark, const PlannedCase& planned, const Case& work,
                      const DeviceInfo& device, OpenDevice& open, const order::Measure& order,
                      const ParentCallbacks& parent, Warnings& warnings) {
  Stopwatch& stopwatch = open.stopwatch();
  const Point nothing;
  const Counters counters(order.is_trial ? nothing : planned.point, open);
  RowTelemetry telemetry(order.is_trial ? nothing : planned.point, device);
  const bool profile = planned.point[options::profile];
  Case timed = work;
  timed.reset = [&] {
    parent.note_progress();
    if (work.reset) {
      work.reset();
    }
  };
  if (profile) {
    timed.launch = [&] {
      const ProfilerRange range(benchmark.path + " " + planned.name);
      work.launch();
    };
  }
  Sampling sampling = sampling_for(planned.point, order);
  sampling.batches_skip_gate = work.probe_host_code != nullptr;
  if (work.probe_host_code && !profile && work.probe_host_code()) {
    sampling.gated = false;
    warnings.push_back({"the launcher waits for the GPU, so its time includes the host's part",
                        "allocate once, and do not synchronize in it"});
  }
  Verification verification(timed, device, stopwatch, planned.point[options::verify]);
  std::optional<Measurement> measurement = measure(timed, sampling, stopwatch, verification, [&] {
    if (order.together) {
      parent.wait_at_barrier({});
    }
    telemetry.start();
  });
  Row row;
  if (!measurement) {
    add_status(row, status::skipped, "a launch takes less than --skip-time");
    return row;
  }
  if (measurement->stop_reason == stop_when_far_behind) {
    add_status(row, status::skipped, "it lost the search");
    row.set(column::time, measurement->device.best);
    return row;
  }
  row.set(telemetry.take(measurement->device.median * static_cast<double>(work.repeats)));
  telemetry.stop();
  if (order.together) {
    // If this device went idle, a slower one would take its last samples alone.
    parent.wait_at_barrier([&] {
      timed.reset();
      stopwatch.time_on_host(work.launch, true);
    });
  }
  counters.add_to(row, replay_of(timed, sampling.cold, open, verification));
  parent.note_progress();
  if (profile) {
    verification.finish_without_trials();
  } else {
    verification.run_trials(measurement->batch ? std::optional(sampling.gates_batches())
                                               : std::nullopt);
  }
  add_measurement(row, benchmark, planned.point, work, *measurement, device,
                  [&] { return stopwatch.step(); });
  if (work.is_users_own && exceeds_peak(work, device, measurement->device.median)) {
    warnings.push_back({"the bandwidth is above the memory's peak",
                        "if the kernel need not touch all of its arrays, state its traffic in a "
                        "`bytes` line"});
  }
  if (order.keeps_samples) {
    row.samples = std::move(measurement->samples);
  }
  return row;
}

} // namespace

MeasuredCase measure_case(const Benchmark& benchmark, const PlannedCase& planned, const Case& work,
                          const DeviceInfo& device, OpenDevice& open, const order::Measure& order,
                          const ParentCallbacks& parent) {
  MeasuredCase result;
  if (benchmark.is_sustained) {
    result.row = measure_burn(benchmark, planned, work, device, open, order, parent);
    return result;
  }
  try {
    result.row =
        sample_and_verify(benchmark, planned, work, device, open, order, parent, result.warnings);
  } catch (const WrongResult& wrong) {
    add_status(result.row, status::wrong, wrong.what());
  }
  return result;
}

} // namespace gbench
