#include "analyze/noise/floor.hpp"

#include "analyze/aggregate.hpp"
#include "analyze/read/nvbench.hpp"
#include "analyze/read/sbench.hpp"

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

/// Placement in memory and other tenants act in proportion to the time.
constexpr double host_deviation = 0.15;
/// The samples of a machine that has no other tenants scatter less than this.
constexpr double quiet_noise = 0.02;
constexpr double drift_per_noise = 3;
/// Each context has its own offset in a launch. Where the data lies moves a long kernel as well.
constexpr double gpu_deviation_seconds = 0.13e-6;
constexpr double gpu_deviation = 0.0027;
/// A shorter kernel's data is at most a few times the L2 cache, so it matters how its pages map
/// onto that cache.
constexpr double cached_kernel_seconds = 45e-6;
constexpr double cached_kernel_deviation = 0.0055;
/// Without the gate, the time between two events includes the host's call of the launch.
constexpr double launch_call_seconds = 1.5e-6;

/// Returns the answer of `test` for each row's text, and calls it once for each distinct text.
std::vector<bool> rows_where(const Frame& frame, const Series& series,
                             const std::function<bool(const std::string&)>& test) {
  std::vector<bool> of_level;
  for (const Value& level : series.levels()) {
    of_level.push_back(test(to_text(level)));
  }
  std::vector<bool> of_row(frame.size);
  for (RowIndex row = 0; row < frame.size && !of_level.empty(); ++row) {
    of_row[row] = of_level[series.code(row)];
  }
  return of_row;
}

} // namespace

NoiseFloors::NoiseFloors(const Frame& frame)
    : loads_(frame[column::loads]), noises_(frame[column::noise]) {
  const Series& backends = frame[column::backend];
  const Series& ungated = frame["disable-blocking-kernel"];
  const Series& sbench_versions = frame["sbench-version"];
  const Series& paths = frame[column::benchmark];
  const Series& own_versions = frame["gbench-version"];
  const auto has_gpu_backend =
      rows_where(frame, backends, [](const auto& name) { return name == "cuda" || name == "hip"; });
  const auto has_gpu_path = rows_where(frame, paths, sbench::runs_on_gpu);
  const auto has_gpu_name = rows_where(frame, frame[column::device_name], nvbench::names_a_gpu);
  const auto has_host_clock = rows_where(frame, frame[column::metric], [](const auto& metric) {
    return metric == "enqueue" || metric == "sync";
  });
  timings_.reserve(frame.size);
  for (RowIndex row = 0; row < frame.size; ++row) {
    const bool is_gpu =
        backends.has(row) ? has_gpu_backend[row] : has_gpu_path[row] || has_gpu_name[row];
    const bool lacks_gate =
        ungated.number(row) == 1 || (sbench_versions.has(row) && !own_versions.has(row));
    const Timing by_events = lacks_gate ? Timing::ungated_events : Timing::gated_events;
    timings_.push_back(is_gpu && !has_host_clock[row] ? by_events : Timing::host);
  }
}

NoiseFloor NoiseFloors::of_row(RowIndex row, double time) const {
  if (timings_[row] == Timing::host) {
    return {host_deviation, true};
  }
  // The offsets belong to a launch, and `time` may be for one of its loads.
  const double launch = time * std::fmax(loads_.number(row), 1);
  const double own =
      std::max(gpu_deviation_seconds / launch,
               launch < cached_kernel_seconds ? cached_kernel_deviation : gpu_deviation);
  if (timings_[row] == Timing::gated_events) {
    return {own, false};
  }
  const double call = launch_call_seconds / launch;
  return {std::max(own, std::min(call, host_deviation)), call >= host_deviation};
}

NoiseFloor NoiseFloors::of(const Rows& rows, double time) const {
  const NoiseFloor first = of_row(rows.front(), time);
  const NoiseFloor last = of_row(rows.back(), time);
  NoiseFloor floor{std::max(first.deviation, last.deviation),
                   first.is_host_timed || last.is_host_timed};
  if (const double noise = floor.is_host_timed ? median_of(noises_, rows) : 0;
      noise > quiet_noise) {
    floor.least_drift = std::min(drift_per_noise * (noise - quiet_noise), floor.deviation);
  }
  return floor;
}

} // namespace gbench::analyze
