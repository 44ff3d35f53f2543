#pragma once

#include <functional>
#include <limits>
#include <optional>

namespace gbench {

struct Reading {
  double device_seconds = 0;
  double host_seconds = 0;
  /// The gate gave up before the work was queued, so the times include waiting for the host.
  bool gate_expired = false;
  /// The count of --perf-counter.
  std::optional<double> events{};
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
  /// Times `work` by the host's clock alone, starting on an idle device: until it returns, or with
  /// `wait` until the device has finished it.
  virtual double time_on_host(const std::function<void()>& work, bool wait) = 0;
  /// Returns the device's clock around the last sample over its nominal clock, or NaN if it is
  /// unknown.
  virtual double clock_share() = 0;
  /// Returns that clock in hertz, as exactly as it can be found in some tens of microseconds.
  virtual double clock_hertz() { return std::numeric_limits<double>::quiet_NaN(); }
  virtual void evict_caches() = 0;
  /// Allocates what evicting needs, if where that lies in memory can change a sample's time.
  virtual void prepare_eviction() {}
  /// Returns the device timer's resolution in seconds.
  virtual double step() = 0;

  /// Returns the host's clock in seconds, for time-outs.
  virtual double now();
  virtual void pause(double seconds);
};

/// Returns the seconds on the steady clock since the first call.
double host_seconds();

} // namespace gbench
