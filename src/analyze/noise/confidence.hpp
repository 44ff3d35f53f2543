#pragma once

#include <map>

namespace gbench::analyze {

/// Says how many standard errors an interval must span, so that a command with many comparisons has
/// only a given chance that any of them misses. Each gets an equal share of that chance
/// (Bonferroni's method).
class Confidence {
public:
  Confidence(double false_alarm_chance, double comparisons);

  /// Returns Student's t for that many degrees of freedom, which may be infinite.
  [[nodiscard]] double errors(double degrees_of_freedom) const;

private:
  double tail_;
  mutable std::map<int, double> known_;
};

/// This is the chance that one command raises a false alarm.
inline constexpr double usual_false_alarm_chance = 0.01;
/// Where the sides take turns on a host, a little more risk buys the power to see a change of 10%.
inline constexpr double paired_host_false_alarm_chance = 0.04;

} // namespace gbench::analyze
