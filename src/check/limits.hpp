#pragma once

#include <cmath>
#include <map>
#include <set>
#include <string>

namespace gbench::check {

/// A test fails or warns beyond these. NaN is no limit.
struct Bounds {
  double fail = NAN;
  double warn = NAN;
};

/// A limit is in the test's own unit.
struct Limit {
  Bounds bounds;
  /// Where the limit comes from.
  std::string basis;
};

/// The keys are the device's name, and then Figure::key.
using ModelLimits = std::map<std::string, std::map<std::string, Limit>>;

/// The one architecture on which the limits for a GPU's own rates were measured.
inline constexpr int measured_capability = 90;

/// The keys of `Limits::percent` that are no test's name.
inline const std::string unmeasured_architecture = "unmeasured-architecture";
inline const std::string peer_pairs = "peer-pairs";
inline const std::string cpu_sustained_compute = "cpu-sustained-compute";

struct Limits {
  /// These limits are percentages of a peak, or of what a figure is compared with.
  std::map<std::string, Bounds> percent;
  /// A model's own limit replaces the one in `percent`.
  ModelLimits models{};
  /// These hold on top of `percent`.
  ModelLimits fleet{};
  /// The keys of `percent` to which the user has given other values.
  std::set<std::string> changed{};
};

Limits built_in_limits();

/// Throws UsageError, with the key that is at fault.
void apply_limits_file(Limits& limits, const std::string& file);

/// Formats the limits as a file that apply_limits_file reads.
std::string limits_text(const Limits& limits);

} // namespace gbench::check
