#include "analyze/noise/confidence.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>

namespace gbench::analyze {

Confidence::Confidence(double false_alarm_chance, double comparisons)
    : tail_(false_alarm_chance / 2 / std::max(comparisons, 1.0)) {}

double Confidence::errors(double degrees_of_freedom) const {
  // Rounding down errs towards a wider interval. Beyond this, t is as good as normal.
  constexpr double most_degrees = 1000;
  const auto degrees = static_cast<int>(std::clamp(degrees_of_freedom, 1.0, most_degrees));
  const auto [entry, is_new] = known_.try_emplace(degrees);
  if (is_new) {
    entry->second = quantile(complement(boost::math::students_t(degrees), tail_));
  }
  return entry->second;
}

} // namespace gbench::analyze
