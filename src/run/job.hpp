#pragma once

#include "backends/machine.hpp"
#include "gbench/benchmark.hpp"
#include "sweep/sweep.hpp"

#include <cstdint>

namespace gbench {

enum class Mode : std::uint8_t { measure, compile_only, list_points };

/// Returns the options that every benchmark on this kind of device has, after its own.
Parameters device_parameters(DeviceKind kind);
/// Returns the options of either kind of device that decide how a program is compiled.
const Parameters& compiler_parameters();
/// These return the device's options and the measuring options that this benchmark has.
Parameters device_parameters(const Benchmark& benchmark);
Parameters measuring_parameters(const Benchmark& benchmark);
/// Returns the benchmark's own options, its device's, and the measuring ones.
Parameters parameters_of(const Benchmark& benchmark);

/// Returns the words that run the benchmark from a shell, without `gbench`.
std::string typed_path(const Benchmark& benchmark);

/// A valid point, with the back end and device that it will use.
struct CheckedPoint {
  Backend* backend = nullptr;
  DeviceInfo device;
  Plan plan;
};

/// One benchmark and the sweep that the command line gives it.
class Job {
public:
  /// Throws UsageError for a bad range, and only then NoDevice.
  Job(const Benchmark& benchmark, const Settings& settings, Machine& machine, Mode mode,
      double share_of_duration = 1);

  [[nodiscard]] const Benchmark& benchmark() const { return *benchmark_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] std::uint64_t size() const { return sweep_.size(); }
  [[nodiscard]] Point point(std::uint64_t index) const { return sweep_.point(index); }

  /// Returns the same point on each device of the sweep.
  [[nodiscard]] std::vector<std::uint64_t> on_each_device(std::uint64_t index) const;

  /// Returns the same point with the first of the sweep's rivals.
  [[nodiscard]] std::uint64_t first_rival(std::uint64_t index) const;

  /// Returns the path and the swept options, for messages.
  [[nodiscard]] std::string describe(std::uint64_t index) const;

  /// Chooses every unset option. Throws InvalidPoint or NoDevice.
  [[nodiscard]] CheckedPoint check(Point point) const;

  /// Returns the point as it will most likely be, without waiting for its GPU to open and report
  /// its free memory. Returns nothing if the point is invalid.
  [[nodiscard]] std::optional<CheckedPoint> check_provisionally(std::uint64_t index) const;

  /// Whether the value that is at fault was gbench's choice, as part of a DeviceRange.
  [[nodiscard]] bool has_chosen(const Unsupported& point) const;

  /// Finds only the back end and the device. Throws InvalidPoint or NoDevice.
  [[nodiscard]] DeviceInfo device_for(const Point& point) const;

private:
  [[nodiscard]] Settings with_devices_listed(Settings settings) const;
  [[nodiscard]] Settings with_device_of_rank(Settings settings) const;
  [[nodiscard]] Settings with_device_ranges(Settings settings);
  [[nodiscard]] Point first_point(Settings settings) const;
  [[nodiscard]] DeviceInfo listed_device(const Point& point) const;
  [[nodiscard]] CheckedPoint with_backend(Point& point, DeviceInfo device) const;
  [[nodiscard]] std::string backend_for(const Point& point) const;
  void announce_devices() const;
  [[nodiscard]] CheckedPoint plan_for(Point point, DeviceInfo device) const;
  void check_memory(CheckedPoint& checked) const;

  const Benchmark* benchmark_;
  Machine* machine_;
  Mode mode_;
  double share_of_duration_;
  /// The options whose values a DeviceRange has given.
  std::set<const Parameter*> device_ranges_;
  Settings settings_;
  Sweep sweep_;
};

} // namespace gbench
