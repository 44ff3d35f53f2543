#include "run/workers/burn_measurement.hpp"

#include "gbench/options.hpp"
#include "measure/burn.hpp"
#include "run/rows.hpp"
#include "run/telemetry_columns.hpp"

namespace gbench {

Row measure_burn(const Benchmark& benchmark, const PlannedCase& planned, const Case& work,
                 const DeviceInfo& device, OpenDevice& open, const order::Measure& order,
                 const ParentCallbacks& parent) {
  const Point& point = planned.point;
  Stopwatch& stopwatch = open.stopwatch();
  RowTelemetry telemetry(point, device);
  Row row;
  const auto launches_ended = [&](double launch_seconds) {
    row = Row();
    row.set(telemetry.take(launch_seconds));
  };
  const auto finished = [&](BurnInterval interval) {
    row.set(column::elapsed, interval.elapsed);
    row.set(column::errors, static_cast<std::int64_t>(interval.faults.count));
    if (interval.faults.count == 0) {
      add_measurement(row, benchmark, point, work, interval.measurement, device,
                      [&] { return stopwatch.step(); });
      // A burn keeps every launch, whatever its clock.
      row.set(column::throttled, Unset{});
      if (order.keeps_samples) {
        row.samples = std::move(interval.measurement.samples);
      }
    } else {
      add_status(row, status::wrong,
                 fmt::format("{} in the interval up to {:.3f} s; the first: {}",
                             interval.faults.count == 1
                                 ? "1 error"
                                 : fmt::format("{} errors", interval.faults.count),
                             interval.elapsed, interval.faults.first));
      row.set(work.results ? work.results() : Results{});
      row.set(column::energy, Unset{});
    }
    if (!interval.is_last) {
      parent.report_interval(row);
    }
  };
  if (order.together) {
    parent.wait_at_barrier({});
  }
  telemetry.start();
  run_burn(work, stopwatch, point[options::duration], point[options::interval],
           {parent.note_progress, launches_ended, finished});
  return row;
}

} // namespace gbench
