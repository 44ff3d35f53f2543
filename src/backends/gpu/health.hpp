#pragma once

// These types hold what a GPU's driver reports about its state, without running anything on it.

#include "gbench/value.hpp"

#include <functional>
#include <limits>
#include <optional>

namespace gbench {

/// A number is NaN if the GPU does not report it.
struct SensorReading {
  /// The power at this moment, and not the average over a second.
  double watts = std::numeric_limits<double>::quiet_NaN();
  double celsius = std::numeric_limits<double>::quiet_NaN();
  /// The energy since the driver was loaded. It rises in steps.
  double joules = std::numeric_limits<double>::quiet_NaN();
  /// Why the clock is below its highest, in the words of gbench/throttling.hpp.
  std::optional<Names> throttle_reasons{};
};

using Sensors = std::function<SensorReading()>;

/// A number is -1 if the GPU does not report it, or if this user may not ask. A new member also
/// needs its name in src/run/workers/messages.cpp.
struct GpuHealth {
  /// This is not empty if the GPU is lost, or needs a reset.
  std::string fault{};
  /// Why the memory's errors could not be read, if the GPU should have told them.
  std::string error{};
  /// The uncorrectable errors since the driver was loaded, and in the GPU's whole life.
  std::int64_t ecc_errors = -1;
  std::int64_t lifetime_ecc_errors = -1;
  std::int64_t remapped_rows = -1;
  /// These two are 1 or 0. The first also stands for pages that wait to be retired.
  std::int64_t is_remap_pending = -1;
  std::int64_t has_remap_failed = -1;
  double power_limit_watts = -1;
  double default_power_limit_watts = -1;
  /// Only one process at a time may have a context.
  bool is_exclusive = false;
  bool lists_processes = false;
  /// The processes that have a context, such as "python3 (pid 4242)".
  Names processes{};
  /// The links that the GPU has, whether they are active or not.
  std::int64_t nvlinks = -1;
  /// For each active link, this has the PCI address of the GPU at its other end, or `nvswitch`. It
  /// is empty if that end is unknown.
  Names nvlink_ends{};
  /// The rate of one link in one direction.
  double nvlink_bytes_per_second = -1;
};

inline const std::string nvswitch = "switch";

/// A GPU that the driver lists, whether or not CUDA can use it.
struct ListedGpu {
  /// Its PCI address, or its index if it does not answer.
  std::string place;
  std::string uuid{};
  /// Why it does not answer.
  std::string fault{};
  /// In MIG mode CUDA sees the GPU's instances, if it has any, and not the GPU itself.
  bool has_mig = false;
};

} // namespace gbench
