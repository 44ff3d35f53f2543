#include "backends/gpu/gpu_stopwatch.hpp"

#include "backends/backend.hpp"
#include "common/timing_arguments.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <cmath>

namespace gbench {
namespace {

constexpr double gate_timeout_seconds = 1;
/// This is shorter than the host takes to queue a sample, so reading the clock delays nothing.
constexpr double clock_probe_seconds = 1e-6;

} // namespace

const Program& timing_program() {
  static const Program program{.file = "common/timing.cu", .trusted = true};
  return program;
}

GpuStopwatch::GpuStopwatch(GpuRuntime& runtime, const DeviceInfo& device,
                           const Module& timing_module)
    : runtime_(runtime), device_(device), gate_(runtime.find_kernel(timing_module, "gate")),
      read_clock_(runtime.find_kernel(timing_module, "read_wall_clock")),
      state_(runtime.allocate_mapped(sizeof(GateState))) {}

volatile GateState& GpuStopwatch::state() const {
  return *static_cast<volatile GateState*>(state_.host.get());
}

GateArguments GpuStopwatch::arguments(double rate) const {
  return {.state = static_cast<GateState*>(state_.device),
          .timeout_ticks = static_cast<u64>(gate_timeout_seconds * rate),
          .probe_ticks = static_cast<u64>(clock_probe_seconds * rate)};
}

Reading GpuStopwatch::time(const std::function<void()>& work, bool gated) {
  const double rate = gated ? wall_clock_rate() : 0;
  last_sample_gated_ = gated;
  runtime_.synchronize();
  state().open = 0;
  if (gated) {
    gate_(Shape{}, arguments(rate));
  }
  double start = host_seconds();
  try {
    runtime_.record(Event::start);
    work();
    runtime_.record(Event::stop);
  } catch (...) {
    state().open = 1;
    throw;
  }
  if (gated) {
    start = host_seconds();
    state().open = 1;
  }
  Reading reading{.device_seconds = runtime_.seconds_between_events()};
  reading.host_seconds = host_seconds() - start;
  reading.gate_expired = gated && state().expired != 0;
  return reading;
}

double GpuStopwatch::time_on_host(const std::function<void()>& work, bool wait) {
  last_sample_gated_ = false;
  runtime_.synchronize();
  const double start = host_seconds();
  work();
  if (wait) {
    runtime_.synchronize();
  }
  const double seconds = host_seconds() - start;
  runtime_.synchronize();
  return seconds;
}

void GpuStopwatch::probe_clocks() {
  const GateArguments open_gate = arguments(wall_clock_rate());
  state().open = 1;
  gate_(Shape{}, open_gate);
  runtime_.synchronize();
}

double GpuStopwatch::clock_share() {
  if (!last_sample_gated_) {
    probe_clocks();
  }
  const double seconds = static_cast<double>(state().ticks) / wall_clock_rate();
  return static_cast<double>(state().cycles) / seconds / device_.clock_hertz;
}

double GpuStopwatch::step() {
  if (step_ != 0) {
    return step_;
  }
  // Reading the clock can take longer than a step, so the smallest of a few counts.
  for (int probe = 0; probe < 4; ++probe) {
    probe_clocks();
    const double seen = static_cast<double>(state().step_ticks) / wall_clock_rate();
    step_ = step_ == 0 ? seen : std::min(step_, seen);
  }
  return step_;
}

void GpuStopwatch::prepare_eviction() {
  if (!eviction_buffer_) {
    eviction_buffer_ = runtime_.allocate(eviction_factor * device_.last_level_cache_bytes);
  }
}

void GpuStopwatch::evict_caches() {
  prepare_eviction();
  runtime_.release_persisting_cache();
  // Writing leaves dirty lines for the timed kernel to write back, as many as it leaves behind
  // itself. After a reading sweep, its last stores would look free.
  runtime_.zero(eviction_buffer_.get(), eviction_factor * device_.last_level_cache_bytes);
}

double GpuStopwatch::wall_clock_rate() {
  if (wall_clock_rate_ == 0) {
    wall_clock_rate_ =
        device_.wall_clock_hertz > 0 ? device_.wall_clock_hertz : calibrate_wall_clock();
  }
  return wall_clock_rate_;
}

double GpuStopwatch::calibrate_wall_clock() {
  struct Stamp {
    double host;
    std::uint64_t ticks;
  };
  // Of several readings, the one that the host brackets most tightly is the most certain.
  const auto take_stamp = [&] {
    Stamp best{};
    double tightest = HUGE_VAL;
    for (int attempt = 0; attempt < 8; ++attempt) {
      const double before = now();
      read_clock_(Shape{}, arguments(0));
      runtime_.synchronize();
      if (const double after = now(); after - before < tightest) {
        tightest = after - before;
        best = {after, state().ticks};
      }
    }
    return best;
  };
  const Stamp first = take_stamp();
  pause(0.05);
  const Stamp last = take_stamp();
  const double rate = static_cast<double>(last.ticks - first.ticks) / (last.host - first.host);
  if (rate < 1e6) {
    throw PointFailure("the GPU's wall clock does not run; pass --disable-blocking-kernel");
  }
  // These clocks run at whole megahertz.
  return std::round(rate / 1e6) * 1e6;
}

} // namespace gbench
