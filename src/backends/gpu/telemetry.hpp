#pragma once

#include "backends/gpu/health.hpp"

#include <memory>
#include <set>
#include <thread>

namespace gbench {

/// What the sensors read during some time. A number is NaN if no reading tells it.
struct TelemetrySummary {
  /// The mean of the readings of the power.
  double watts = std::numeric_limits<double>::quiet_NaN();
  /// The mean power by the energy counter, which misses nothing between two readings.
  double counted_watts = std::numeric_limits<double>::quiet_NaN();
  double highest_celsius = std::numeric_limits<double>::quiet_NaN();
  /// Every throttle reason that was seen.
  std::optional<std::set<std::string>> throttle_reasons{};
};

/// Reads a GPU's sensors on a thread of its own, while it exists.
class Telemetry {
public:
  /// The GPU's work must begin now.
  explicit Telemetry(Sensors sensors);
  Telemetry(const Telemetry&) = delete;
  Telemetry& operator=(const Telemetry&) = delete;
  ~Telemetry();

  /// Summarizes the time since the last call. It waits for one reading if there is none yet. Throws
  /// PointFailure if the sensors do not answer.
  TelemetrySummary take();

private:
  struct State;

  /// The thread shares this state, since a call that hangs outlives this object.
  std::shared_ptr<State> state_;
  std::thread thread_;
};

} // namespace gbench
