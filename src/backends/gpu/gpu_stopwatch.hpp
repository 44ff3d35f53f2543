#pragma once

#include "backends/gpu/gpu_runtime.hpp"
#include "measure/stopwatch.hpp"

struct GateState;

namespace gbench {

/// The gate kernel and the clock reader.
const Program& timing_program();

/// Times work between two events, behind a gate kernel that also reads the GPU's clock.
class GpuStopwatch : public Stopwatch {
public:
  GpuStopwatch(GpuRuntime& runtime, const DeviceInfo& device, const Module& timing_module);

  Reading time(const std::function<void()>& work, bool gated) override;
  void evict_caches() override;
  double step() override { return step_; }

  /// Ticks a second of the clock that kernels read with wall_clock().
  double wall_clock_rate();

private:
  [[nodiscard]] volatile GateState& state() const;
  void launch(const Kernel& kernel, std::uint64_t timeout_ticks, std::uint64_t probe_ticks) const;
  double calibrate_wall_clock();

  GpuRuntime& runtime_;
  const DeviceInfo& device_;
  Kernel gate_;
  Kernel read_clock_;
  MappedMemory state_;
  Buffer eviction_buffer_;
  double wall_clock_rate_ = 0;
  double step_ = 0;
};

} // namespace gbench
