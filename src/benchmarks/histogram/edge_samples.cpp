#include "benchmarks/histogram/edge_samples.hpp"

#include "benchmarks/verification.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gbench::histogram {
namespace {

class Edges {
public:
  Edges(const Problem& problem, const std::vector<Rank>& levels)
      : problem_(problem), levels_(levels), extremes_(problem.type.extreme_ranks()) {}

  /// Returns the first value of the bin, moved by `step` values. The bin after the last is the
  /// upper bound.
  [[nodiscard]] Rank near(std::uint32_t bin, int step) const {
    Rank rank = start_of(bin) + step;
    const bool is_rounded = problem_.type->floating && levels_.empty();
    for (Rank distance = step < 0 ? -1 : 1; is_rounded && !has_certain_bin(rank); distance *= 2) {
      rank += distance;
    }
    return std::clamp(rank, extremes_.first, extremes_.second);
  }

  /// Among floats these include both zeros, both infinities, denormals, and NaNs of both signs.
  [[nodiscard]] Rank special(std::uint64_t choice) const {
    const auto [least, most] = extremes_;
    std::vector<Rank> values{least, least + 1, most - 1, most, 0, 1, least < 0 ? -1 : 2};
    if (problem_.type->floating) {
      // These are not ranks of values, but they turn into the right bits.
      const Rank minus_zero = Rank{1} << ((8 * problem_.type->bytes) - 1);
      values.insert(values.end(), {minus_zero, minus_zero - 1, least - 1});
    }
    return values[choice % values.size()];
  }

private:
  [[nodiscard]] Rank start_of(std::uint32_t bin) const {
    if (bin == 0 || bin == problem_.bins) {
      return bin == 0 ? problem_.first : problem_.last + 1;
    }
    if (!levels_.empty()) {
      return levels_[bin];
    }
    if (problem_.type->floating) {
      return problem_.type.rank_from(problem_.lower +
                                     ((problem_.upper - problem_.lower) * bin / problem_.bins));
    }
    const Rank span = problem_.last - problem_.first + 1;
    return problem_.first + (((span * bin) + problem_.bins - 1) / problem_.bins);
  }

  /// The usual ways to find an even bin in double differ in the last digit. None of them is wrong,
  /// so a sample on which they disagree proves nothing.
  [[nodiscard]] bool has_certain_bin(Rank rank) const {
    if (rank <= problem_.first || rank >= problem_.last) {
      return true;
    }
    const Exact x = problem_.type.value_at(rank);
    const Exact exact = (x - problem_.lower) * problem_.bins / (problem_.upper - problem_.lower);
    const auto lower = static_cast<double>(problem_.lower);
    const double offset = static_cast<double>(x) - lower;
    const double span = static_cast<double>(problem_.upper) - lower;
    const double bins = problem_.bins;
    const std::array places{offset * bins / span,       offset / span * bins,
                            offset * (bins / span),     offset / (span / bins),
                            offset * bins * (1 / span), offset * (1 / span) * bins};
    return std::ranges::all_of(places, [&](double place) {
      return !std::isfinite(place) || std::floor(place) == std::floor(exact);
    });
  }

  const Problem& problem_;
  const std::vector<Rank>& levels_;
  std::pair<Rank, Rank> extremes_;
};

} // namespace

std::vector<Rank> edge_samples(const Problem& problem, const std::vector<Rank>& levels,
                               EdgeSamples which, std::size_t count, std::uint64_t seed) {
  const Edges edges(problem, levels);
  const auto sample = [&](std::uint64_t bits) {
    const auto bin = static_cast<std::uint32_t>((bits >> 32U) % problem.bins);
    const int step = static_cast<int>((bits >> 8U) % 3) - 1;
    const auto upper = static_cast<std::uint32_t>((bits >> 4U) % 2);
    switch (which) {
    case EdgeSamples::on_edges:
      return edges.near(bin, 0);
    case EdgeSamples::below_edges:
      return edges.near(bin + 1, -1);
    case EdgeSamples::above_range:
      return edges.near(problem.bins, 0);
    case EdgeSamples::below_range:
      return edges.near(0, -1);
    default:
      if (bits % 8 == 0) {
        return edges.special(bits >> 8U);
      }
      return edges.near(bits % 8 == 1 ? problem.bins * upper : bin + upper, step);
    }
  };
  std::vector<Rank> samples(count);
  for (std::size_t i = 0; i < count; ++i) {
    samples[i] = sample(mixed_seed(seed, i));
  }
  return samples;
}

} // namespace gbench::histogram
