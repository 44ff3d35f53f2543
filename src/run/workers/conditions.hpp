#pragma once

#include "backends/backend.hpp"

#include <map>

namespace gbench {

/// Watches for what spoils a worker's measurements.
class Conditions {
public:
  /// Returns the warnings of the present moment, for a point that is set up.
  Warnings warnings_for(const DeviceInfo& info, const Point& point, OpenDevice& device,
                        std::size_t own_contexts);

private:
  struct GpuReading {
    double time;
    Warnings warnings;
  };

  /// The key is the GPU's id.
  std::map<int, GpuReading> gpu_readings_;
};

} // namespace gbench
