#include "analyze/compare/verdict.hpp"

#include "analyze/aggregate.hpp"

#include <algorithm>
#include <cmath>

namespace gbench::analyze {

Estimate estimate(const Series& times, const Series& noises, const Rows& rows) {
  if (rows.size() == 1) {
    return {times.number(rows.front()), noises.number(rows.front())};
  }
  const std::vector<double> repeats = numbers_of(times, rows);
  const double time = aggregate(repeats, Aggregation::median);
  const double spread =
      (aggregate(repeats, Aggregation::max) - aggregate(repeats, Aggregation::min)) / time;
  return {time, std::fmax(median_of(noises, rows), repeats.size() > 1 ? spread : NAN)};
}

Verdict judge(const Estimate& reference, const Estimate& candidate, double threshold) {
  if (std::isinf(reference.noise) || std::isinf(candidate.noise)) {
    return Verdict::unsure;
  }
  // 101 against 100 is a change of just over 1% once it is rounded.
  const double size = std::abs(change_of(reference, candidate)) - 1e-12;
  const bool has_noise = !std::isnan(reference.noise) && !std::isnan(candidate.noise);
  if (size <= threshold || (has_noise && size <= std::min(reference.noise, candidate.noise))) {
    return Verdict::same;
  }
  if (has_noise && size <= std::max(reference.noise, candidate.noise)) {
    return Verdict::unsure;
  }
  return candidate.time < reference.time ? Verdict::fast : Verdict::slow;
}

} // namespace gbench::analyze
