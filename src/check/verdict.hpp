#pragma once

#include "check/limits.hpp"
#include "check/record.hpp"

namespace gbench::check {

/// The grades are ordered from the least to the most severe.
enum class Grade : std::uint8_t { not_tested, pass, warn, fail };

struct Verdict {
  std::string test;
  Grade grade = Grade::not_tested;
  /// Where the limit comes from, or why there was no test.
  std::string basis{};
  double value = NAN;
  double limit = NAN;
  std::string unit{};
  /// A warning or a failure says here what was found, and what to look at.
  std::string advice{};
  /// A kernel's result was wrong.
  bool is_wrong = false;
  /// A GPU's id, `cpu`, or `cpu:N` for a NUMA node. It is empty for the whole node.
  std::string device{};
};

using Verdicts = std::vector<Verdict>;

/// What every test of a device may look at.
struct Subject {
  const NodeRecord& node;
  const DeviceRecord& device;
  const Limits& limits;

  /// Returns null if `models` has no such limit for this device's model.
  [[nodiscard]] const Limit* limit_among(const ModelLimits& models, const std::string& key) const;
};

/// Grades a value, of which more is better unless it `is_latency`. The verdict shows the limit that
/// is missed, or else the first.
Verdict against(const std::string& test, double value, const std::string& unit, const Limit& limit,
                bool is_latency = false);

/// Returns nothing unless a row was wrong, or failed through a fault of the node.
std::optional<Verdict> failure_of(const std::string& test, const WorstStatus& worst_status);

/// Returns the verdict of a test that has no figure.
Verdict not_tested(const std::string& test, const WorstStatus& worst_status,
                   const NodeRecord& node);

/// Says why a low rate may not be the hardware's fault, and then only warns of it.
void downgrade_if_disturbed(Verdict& verdict, const std::string& disturbances);

} // namespace gbench::check
