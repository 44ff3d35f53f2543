#include "analyze/history/levels.hpp"

#include "analyze/aggregate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace gbench::analyze {
namespace {

/// Bounds are the positions at which levels begin, followed by the size of the series.
using Bounds = std::vector<std::size_t>;

std::vector<double> logarithms_of(std::vector<double> times) {
  std::ranges::transform(times, times.begin(), [](double time) { return std::log(time); });
  return times;
}

/// Estimates the deviation of one value from the differences of neighbours, which a step hardly
/// affects.
double noise_of_series(const std::vector<double>& values) {
  std::vector<double> distances;
  for (std::size_t index = 1; index < values.size(); ++index) {
    distances.push_back(std::abs(values[index] - values[index - 1]));
  }
  return deviations_per_mad * lower_median(std::move(distances)) / std::numbers::sqrt2;
}

/// Takes the median of each three neighbours. That removes a single spike, and keeps a step in its
/// place.
std::vector<double> without_spikes(const std::vector<double>& values) {
  std::vector<double> smooth;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::size_t middle = std::clamp<std::size_t>(index, 1, values.size() - 2);
    smooth.push_back(lower_median({values[middle - 1], values[middle], values[middle + 1]}));
  }
  return smooth;
}

/// Uses seeded binary segmentation. The best split is sought in overlapping windows of every
/// length, so that a short level between two long ones shows too. It finds too many rather than too
/// few.
Bounds candidate_bounds(const std::vector<double>& logarithms, double threshold) {
  constexpr double least_deviations = 3;
  const std::vector<double> smooth = without_spikes(logarithms);
  std::vector<double> sums{0};
  std::partial_sum(smooth.begin(), smooth.end(), std::back_inserter(sums));
  const double least_score = least_deviations * noise_of_series(logarithms);
  Bounds bounds{0, logarithms.size()};
  std::vector<std::pair<std::size_t, std::size_t>> open{{0, logarithms.size()}};
  while (!open.empty()) {
    const auto [first, end] = open.back();
    open.pop_back();
    std::pair<double, std::size_t> best{least_score, 0};
    const auto search = [&](std::size_t from, std::size_t to) {
      for (std::size_t split = from + 1; split < to; ++split) {
        const auto before = static_cast<double>(split - from);
        const auto after = static_cast<double>(to - split);
        const double step =
            std::abs(((sums[to] - sums[split]) / after) - ((sums[split] - sums[from]) / before));
        if (step > threshold / 2) {
          best = std::max(best, {step * std::sqrt(before * after / (before + after)), split});
        }
      }
    };
    for (std::size_t length = end - first; length >= 4; length /= 2) {
      for (std::size_t from = first; from + (length / 2) < end; from += length / 2) {
        search(from, std::min(from + length, end));
      }
    }
    if (const std::size_t split = best.second; split != 0) {
      bounds.push_back(split);
      open.insert(open.end(), {{first, split}, {split, end}});
    }
  }
  std::ranges::sort(bounds);
  return bounds;
}

/// Moves each inner bound to where the values are nearest to the medians of its two levels.
void refine(Bounds& bounds, const std::vector<double>& values) {
  const auto median_between = [&](std::size_t first, std::size_t end) {
    const auto part = std::span(values).subspan(first, end - first);
    return aggregate({part.begin(), part.end()}, Aggregation::median);
  };
  for (std::size_t index = 1; index + 1 < bounds.size(); ++index) {
    const double before = median_between(bounds[index - 1], bounds[index]);
    const double after = median_between(bounds[index], bounds[index + 1]);
    const double step = std::abs(after - before);
    // The cost is relative to a bound at the start. A spike is far from both levels, and counts for
    // neither.
    double cost = 0;
    std::pair<double, std::size_t> best{HUGE_VAL, bounds[index]};
    for (std::size_t split = bounds[index - 1] + 1; split < bounds[index + 1]; ++split) {
      const double value = values[split - 1];
      cost += std::min(std::abs(value - before), step) - std::min(std::abs(value - after), step);
      best = cost <= best.first ? std::pair{cost, split} : best;
    }
    bounds[index] = best.second;
  }
}

Change change_at(const std::vector<double>& times, std::size_t first, std::size_t split,
                 std::size_t end, NoiseFloor floor) {
  Both<Observations> sides;
  for (std::size_t run = first; run < end; ++run) {
    sides.at(run < split ? 0 : 1).push_back({static_cast<std::uint32_t>(run), times[run], NAN});
  }
  return estimate_change(sides, floor);
}

/// The strength is above 1 for a change that is beyond both the noise and the threshold.
double strength_of(const Change& change, const StepRules& rules) {
  return std::min(std::abs(change.logarithm()) / change.evidence.half_width(rules.confidence),
                  std::abs(change.fraction()) / std::max(rules.threshold, 1e-12));
}

} // namespace

std::vector<Step> find_steps(const std::vector<double>& times, NoiseFloor floor,
                             const StepRules& rules) {
  if (times.size() < 2 * rules.outer_runs) {
    return {};
  }
  const std::vector<double> logarithms = logarithms_of(times);
  Bounds bounds = candidate_bounds(logarithms, rules.threshold);
  const auto is_too_short = [&](std::size_t level) {
    const bool is_outer = level == 0 || level + 2 == bounds.size();
    return bounds[level + 1] - bounds[level] < (is_outer ? rules.outer_runs : rules.inner_runs);
  };
  // The weakest step goes, and its levels become one, until all that are left hold.
  for (;;) {
    refine(bounds, logarithms);
    std::vector<Step> steps;
    std::pair<double, std::size_t> weakest{HUGE_VAL, 0};
    for (std::size_t index = 1; index + 1 < bounds.size(); ++index) {
      const Change change =
          change_at(times, bounds[index - 1], bounds[index], bounds[index + 1], floor);
      steps.push_back({bounds[index], change, index + 2 == bounds.size()});
      const double strength = strength_of(change, rules);
      const bool has_short_level = is_too_short(index - 1) || is_too_short(index);
      weakest = std::min(weakest, {has_short_level ? strength / (1 + strength) : strength, index});
    }
    if (weakest.first > 1) {
      return steps;
    }
    bounds.erase(bounds.begin() + static_cast<std::ptrdiff_t>(weakest.second));
  }
}

std::optional<Change> unconfirmed_step(const std::vector<double>& times,
                                       const std::vector<Step>& steps, NoiseFloor floor,
                                       const StepRules& rules) {
  const std::size_t first = steps.empty() ? 0 : steps.back().first;
  if (times.size() < first + 2) {
    return std::nullopt;
  }
  const Change change = change_at(times, first, times.size() - 1, times.size(), floor);
  return strength_of(change, rules) > 1 ? std::optional(change) : std::nullopt;
}

std::size_t count_spikes(const std::vector<double>& times, double threshold) {
  constexpr double far_deviations = 4;
  if (times.size() < 3) {
    return 0;
  }
  const std::vector<double> logarithms = logarithms_of(times);
  const std::vector<double> smooth = without_spikes(logarithms);
  const double far = std::max(far_deviations * noise_of_series(logarithms), threshold);
  std::size_t spikes = 0;
  for (std::size_t index = 1; index + 1 < times.size(); ++index) {
    spikes += std::abs(logarithms[index] - smooth[index]) > far ? 1U : 0U;
  }
  return spikes;
}

} // namespace gbench::analyze
