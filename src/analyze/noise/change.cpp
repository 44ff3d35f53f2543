#include "analyze/noise/change.hpp"

#include "analyze/aggregate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace gbench::analyze {
namespace {

/// A floor never hides more than this ratio, so a doubling shows even if noise takes a part of it.
constexpr double widest_floor_ratio = 1.7;
/// This share of a host's variance lasts for many processes, and so does not average out.
constexpr double drifting_share = 0.25;

using Numbers = std::vector<double>;

double mean_of(const Numbers& numbers) {
  return std::reduce(numbers.begin(), numbers.end()) / static_cast<double>(numbers.size());
}

double squares_of(const Numbers& numbers) {
  const double mean = mean_of(numbers);
  return std::transform_reduce(numbers.begin(), numbers.end(), 0.0, std::plus{},
                               [&](double number) { return (number - mean) * (number - mean); });
}

Numbers at_positions(const Numbers& numbers, const std::vector<std::size_t>& positions) {
  Numbers chosen;
  std::ranges::transform(positions, std::back_inserter(chosen),
                         [&](std::size_t position) { return numbers[position]; });
  return chosen;
}

using Positions = std::vector<std::size_t>;

/// A set of three or more may lose one, or up to a quarter.
Positions near_the_median(const Numbers& distances, double scale) {
  constexpr double far_deviations = 5;
  Positions kept(distances.size());
  std::iota(kept.begin(), kept.end(), 0);
  std::ranges::stable_sort(kept, {}, [&](std::size_t position) { return distances[position]; });
  for (std::size_t most = kept.size() < 3 ? 0 : std::max<std::size_t>(kept.size() / 4, 1);
       most > 0 && distances[kept.back()] > far_deviations * scale; --most) {
    kept.pop_back();
  }
  return kept;
}

/// For each set, returns the positions of the numbers that are not disturbed. `least_scale` keeps a
/// few that agree by chance from excluding the others.
std::vector<Positions> undisturbed(const std::vector<Numbers>& sets, double least_scale) {
  std::vector<Numbers> distances;
  Numbers all;
  for (const Numbers& set : sets) {
    const double median = aggregate(set, Aggregation::median);
    Numbers& own = distances.emplace_back();
    std::ranges::transform(set, std::back_inserter(own),
                           [&](double number) { return std::abs(number - median); });
    // The median's distance from itself says nothing of the scatter.
    Numbers sorted = own;
    std::ranges::sort(sorted);
    all.insert(all.end(), sorted.begin() + std::ssize(set) % 2, sorted.end());
  }
  const double scale = std::max(deviations_per_mad * lower_median(all), least_scale);
  // A median of few distances is often far too small, so what it keeps is asked as well.
  double squares = 0;
  double degrees = 0;
  for (std::size_t index = 0; index < sets.size(); ++index) {
    const Numbers inner = at_positions(sets[index], near_the_median(distances[index], scale));
    squares += squares_of(inner);
    degrees += static_cast<double>(inner.size() - 1);
  }
  std::vector<Positions> kept;
  std::ranges::transform(distances, std::back_inserter(kept), [&](const Numbers& own) {
    return near_the_median(own, std::max(scale, std::sqrt(squares / degrees)));
  });
  return kept;
}

/// Returns the logarithms of both sides' times in the processes that they share.
Both<Numbers> pairs_of(const Both<Observations>& sides) {
  Both<Numbers> pairs;
  for (const Observation& reference : sides[0]) {
    const auto other =
        std::ranges::lower_bound(sides[1], reference.process, {}, &Observation::process);
    if (other != sides[1].end() && other->process == reference.process) {
      pairs[0].push_back(std::log(reference.time));
      pairs[1].push_back(std::log(other->time));
    }
  }
  return pairs;
}

double least_scale_of(const NoiseFloor& floor) {
  constexpr double quiet_host = 0.01;
  return floor.is_host_timed ? quiet_host : floor.deviation;
}

Change paired_change(const Both<Numbers>& pairs, NoiseFloor floor) {
  // Divided so, a difference has the scatter of one time, as the floor has.
  Numbers differences;
  std::ranges::transform(
      pairs[0], pairs[1], std::back_inserter(differences),
      [](double one, double other) { return (other - one) / std::numbers::sqrt2; });
  const std::vector<std::size_t> kept = undisturbed({differences}, least_scale_of(floor)).front();
  const auto count = static_cast<double>(kept.size());
  return {
      .times = {std::exp(mean_of(at_positions(pairs[0], kept))),
                std::exp(mean_of(at_positions(pairs[1], kept)))},
      .evidence = {.floor = floor,
                   .counts = {count, count},
                   .is_paired = true,
                   .scatter = std::sqrt(squares_of(at_positions(differences, kept)) / (count - 1))},
      .disturbed = static_cast<int>(differences.size() - kept.size())};
}

Change unpaired_change(const Both<Observations>& sides, NoiseFloor floor) {
  std::vector<Numbers> logarithms(2);
  for (const std::size_t side : {0U, 1U}) {
    std::ranges::transform(sides.at(side), std::back_inserter(logarithms[side]),
                           [](const Observation& one) { return std::log(one.time); });
  }
  const auto kept = undisturbed(logarithms, least_scale_of(floor));
  Change change{.evidence = {floor}};
  double squares = 0;
  for (const std::size_t side : {0U, 1U}) {
    const Numbers own = at_positions(logarithms[side], kept[side]);
    change.times.at(side) = std::exp(mean_of(own));
    change.evidence.counts.at(side) = static_cast<double>(own.size());
    change.disturbed += static_cast<int>(logarithms[side].size() - own.size());
    squares += squares_of(own);
  }
  change.evidence.scatter = std::sqrt(squares / change.evidence.degrees_of_freedom());
  return change;
}

} // namespace

double Evidence::degrees_of_freedom() const {
  return is_paired ? counts[0] - 1 : counts[0] + counts[1] - 2;
}

double Evidence::error_per_scatter() const {
  const double drift = floor.is_host_timed && !is_paired ? drifting_share : 0;
  // A GPU's time often takes one of two values in a process. Two or three processes then share the
  // rarer one far more often than normal noise would have it, so they count for about one less.
  const auto weight_of = [&](double count) {
    return floor.is_host_timed ? count : count - 1 + (1 / (count * count));
  };
  return std::sqrt((2 * drift) +
                   ((1 - drift) * ((1 / weight_of(counts[0])) + (1 / weight_of(counts[1])))));
}

double Evidence::floor_half_width(const Confidence& confidence) const {
  // The limit falls a little with more processes, so that they always narrow the interval.
  constexpr double slowly = 0.3;
  return std::min(confidence.errors(HUGE_VAL) * floor.deviation * error_per_scatter(),
                  std::log(widest_floor_ratio) *
                      std::pow(error_per_scatter() / std::numbers::sqrt2, slowly));
}

double Evidence::half_width(const Confidence& confidence) const {
  const double degrees = degrees_of_freedom();
  const double by_floor = floor_half_width(confidence);
  if (degrees == 0) {
    return std::max(by_floor, confidence.errors(HUGE_VAL) * error_within);
  }
  const double excess = std::pow(scatter / floor.deviation, 2) - 1;
  if (excess > 0) {
    // The floor counts as some more degrees of freedom, and for less the more the data exceed it.
    const double weight = 8 / excess;
    const double variance =
        std::pow(floor.deviation, 2) * (weight + (degrees * (excess + 1))) / (weight + degrees);
    return confidence.errors(weight + degrees) * std::sqrt(variance) * error_per_scatter();
  }
  if (!floor.is_host_timed) {
    return by_floor;
  }
  // A host shows that it is quieter than the floor only over several processes, since a few may
  // agree by chance.
  constexpr double convincing_degrees = 3;
  const double least = std::max(floor.deviation * std::pow(convincing_degrees / degrees, 2),
                                is_paired ? 0 : floor.least_drift);
  return std::min(by_floor,
                  confidence.errors(degrees) * std::max(scatter, least) * error_per_scatter());
}

double Change::logarithm() const {
  return std::log(times[1] / times[0]);
}

Change estimate_change(const Both<Observations>& sides, NoiseFloor floor) {
  if (sides[0].size() == 1 && sides[1].size() == 1) {
    const auto known = [](double error) { return std::isnan(error) ? 0 : error; };
    return {.times = {sides[0][0].time, sides[1][0].time},
            .evidence = {.floor = floor,
                         .is_paired = sides[0][0].process == sides[1][0].process,
                         .error_within =
                             std::hypot(known(sides[0][0].error), known(sides[1][0].error))}};
  }
  const Both<Numbers> pairs = pairs_of(sides);
  const bool is_paired = 2 * pairs[0].size() > std::max(sides[0].size(), sides[1].size());
  return is_paired ? paired_change(pairs, floor) : unpaired_change(sides, floor);
}

} // namespace gbench::analyze
