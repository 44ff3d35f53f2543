#pragma once

// This file adds the columns of --telemetry to a row.

#include "backends/gpu/telemetry.hpp"
#include "results/row.hpp"

namespace gbench {

const Schema& telemetry_columns();

/// The telemetry of one case. Where the GPU has none, a note says so, once for each process.
class RowTelemetry {
public:
  /// It does nothing unless the point asks for telemetry.
  RowTelemetry(const Point& point, const DeviceInfo& device);

  /// Call this right before the first sample.
  void start();
  /// Returns the telemetry since `start`, or since the last call. Throws PointFailure if NVML
  /// hangs.
  Results take(double launch_seconds);
  /// Stops reading the GPU's sensors.
  void stop() { telemetry_.reset(); }

private:
  Sensors sensors_;
  std::optional<Telemetry> telemetry_;
};

} // namespace gbench
