#pragma once

#include "backends/compile/compiler.hpp"
#include "backends/compile/images.hpp"
#include "backends/counter_reader.hpp"
#include "backends/warning.hpp"
#include "gbench/device.hpp"
#include "gbench/point.hpp"
#include "measure/stopwatch.hpp"

#include <memory>
#include <string>
#include <vector>

namespace gbench {

/// A device as the runner sees it: what benchmarks use, and what the engine uses.
class OpenDevice : public Device {
public:
  virtual Stopwatch& stopwatch() = 0;
  /// Waits until what earlier points left behind no longer takes the device's time.
  virtual void settle() {}
  /// Returns warnings about the placement of a CPU's threads. A kernel must be loaded first.
  virtual Warnings placement_warnings() { return {}; }
  /// Throws NoCounters, or UsageError for a metric that the device does not know.
  virtual std::unique_ptr<CounterReader> counter_reader(const Names& /*metrics*/) {
    throw NoCounters("only a GPU has these counters");
  }
  /// Returns whether every later call would fail too. Call it after a failure.
  virtual bool is_lost() = 0;
};

/// The devices of one vendor's runtime, and their compilers.
class Backend {
public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Returns at least one device, or throws NoDevice with the reason. The reason starts with "the
  /// driver" if one is installed and fails. Free memory is not filled in.
  virtual const std::vector<DeviceInfo>& devices() = 0;
  /// This can be slow, because a GPU needs a context for it.
  virtual std::uint64_t free_memory(int id) = 0;
  /// Describes a GPU to compile for, which need not be in this machine. Throws InvalidPoint.
  virtual DeviceInfo stand_in(const std::string& architecture) = 0;

  /// Chooses the back end's own options, such as the compiler. Throws InvalidPoint.
  virtual void choose_options(Point& point, const DeviceInfo& device, Code code) = 0;
  /// Returns the device that the point runs on, which the chosen options may change.
  virtual DeviceInfo device_in_use(const Point& /*point*/, DeviceInfo device) { return device; }
  /// Throws Unsupported unless Device::plan_product will find its library.
  virtual void require_blas() {}
  virtual Compiler compiler(const Program& program, const Point& point) = 0;
  /// Returns the programs that the back end itself loads to take samples.
  virtual std::vector<Program> own_programs() { return {}; }

  /// Returns the device that the point names, set up for that point. `images` must outlive it.
  virtual std::unique_ptr<OpenDevice> open(const Point& point, const Images& images) = 0;
};

/// Cold samples sweep a buffer this many times the size of the last-level cache.
inline constexpr std::uint64_t eviction_factor = 2;

} // namespace gbench
