#pragma once

#include "backends/gpu/gpu_runtime.hpp"
#include "measure/stopwatch.hpp"

struct GateArguments;
struct GateState;

namespace gbench {

/// Returns the program that has the gate kernel and the clock reader.
const Program& timing_program();

/// Times work between two events, behind a gate kernel that also reads the GPU's clock.
class GpuStopwatch : public Stopwatch {
public:
  GpuStopwatch(GpuRuntime& runtime, const DeviceInfo& device, const Module& timing_module);

  Reading time(const std::function<void()>& work, bool gated) override;
  double time_on_host(const std::function<void()>& work, bool wait) override;
  double clock_share() override;
  double clock_hertz() override { return clock_share() * device_.clock_hertz; }
  void evict_caches() override;
  void prepare_eviction() override;
  double step() override;

  /// Returns the ticks per second of the clock that kernels read with wall_clock().
  double wall_clock_rate();

private:
  [[nodiscard]] volatile GateState& state() const;
  [[nodiscard]] GateArguments arguments(double rate) const;
  /// Runs the gate already open, for its reading of the clocks alone.
  void probe_clocks();
  double calibrate_wall_clock();

  GpuRuntime& runtime_;
  const DeviceInfo& device_;
  Kernel gate_;
  Kernel read_clock_;
  MappedMemory state_;
  Buffer eviction_buffer_;
  double wall_clock_rate_ = 0;
  double step_ = 0;
  bool last_sample_gated_ = false;
};

} // namespace gbench
