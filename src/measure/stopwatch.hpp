#pragma once

#include <functional>
#include <limits>

namespace gbench {

struct Reading {
  double device_seconds = 0;
  double host_seconds = 0;
  /// The device's clock over its nominal clock; NaN where it was not measured.
  double clock_share = std::numeric_limits<double>::quiet_NaN();
  /// The gate gave up before the work was queued, so the times include waiting for the host.
  bool gate_expired = false;
};

/// All that the measuring engine needs of a device. Tests replace it with a scripted one.
class Stopwatch {
public:
  Stopwatch() = default;
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  virtual ~Stopwatch() = default;

  /// Times what `work` queues and waits for its end. Behind the gate the device starts only once
  /// everything is queued, so `work` must neither wait for the device nor load code.
  virtual Reading time(const std::function<void()>& work, bool gated) = 0;
  virtual void evict_caches() = 0;
  /// The device timer's resolution in seconds.
  virtual double step() = 0;

  /// The host's clock in seconds, for time-outs.
  virtual double now();
  virtual void pause(double seconds);
};

/// Seconds on the steady clock since the first call.
double host_seconds();

} // namespace gbench
