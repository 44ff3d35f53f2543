#include "analyze/noise/observations.hpp"

#include "analyze/aggregate.hpp"
#include "analyze/read/reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gbench::analyze {
namespace {

/// For normal samples, a median's standard error is this many times a mean's.
constexpr double median_error = 1.2533;
/// The interval from `median-low` to `median-high` spans this many standard errors on each side.
constexpr double interval_errors = 1.96;

/// The deviation of a few samples is itself uncertain, so their error is taken to be larger.
double error_from(double noise, double samples) {
  return median_error * noise / std::sqrt(samples) * (samples + 1) / (samples - 1);
}

} // namespace

Observer::Observer(const Frame& frame)
    : lows_(frame[column::median_low]), highs_(frame[column::median_high]),
      bests_(frame["best-time"]), noises_(frame[column::noise]), samples_(frame["samples"]),
      medians_(frame[column::median_time]), batch_times_(frame[column::batch_time]),
      batch_noises_(frame[column::batch_noise]) {
  const Series& dates = frame[column::date];
  const Series& profiled = frame["profile"];
  const std::array keys{&frame[file_number], &frame[column::host], &frame[column::rank], &dates,
                        &frame[column::execution]};
  std::map<std::array<std::uint32_t, keys.size()>, std::uint32_t> numbers;
  const Series& variants = frame[column::variant];
  std::uint32_t searches_processes = 0;
  processes_.reserve(frame.size);
  for (RowIndex row = 0; row < frame.size; ++row) {
    std::array<std::uint32_t, keys.size()> codes{};
    std::ranges::transform(keys, codes.begin(), [&](const Series* key) {
      return key->levels().empty() ? 0 : key->code(row);
    });
    // Executions shared a process before rows had a date, and still do with --profile.
    if (!dates.has(row) || profiled.number(row) == 1) {
      codes.back() = 0;
    } else if (variants.has(row)) {
      // --tune runs all executions of one point before the next, so points share no execution.
      searches_processes += row > 0 && !keys.back()->same(row - 1, row) ? 1U : 0U;
      codes.back() = searches_processes;
    }
    processes_.push_back(numbers.try_emplace(codes, numbers.size()).first->second);
  }
}

double Observer::error_of(RowIndex row, const Series& times) const {
  // These are the fewest that gbench takes by default.
  constexpr double usual_batches = 3;
  constexpr double usual_samples = 10;
  if (&times == &batch_times_) {
    return error_from(batch_noises_.number(row), usual_batches);
  }
  const double samples = samples_.has(row) ? samples_.number(row) : usual_samples;
  if (samples < 2) {
    return HUGE_VAL;
  }
  constexpr double fewest_for_interval = 8;
  if (samples >= fewest_for_interval && lows_.number(row) > 0 && highs_.number(row) > 0) {
    return std::log(highs_.number(row) / lows_.number(row)) / (2 * interval_errors);
  }
  const double error = error_from(noises_.number(row), samples);
  // A few slow samples inflate the deviation, and hardly move the median. Its interval cannot reach
  // below the best sample.
  const double to_best = std::log(medians_.number(row) / bests_.number(row)) / interval_errors;
  return samples >= fewest_for_interval && &times == &medians_ && to_best >= 0 && to_best < error
             ? to_best
             : error;
}

Observations Observer::observe(const Rows& rows, const Series& times) const {
  Observations each;
  for (const RowIndex row : rows) {
    if (const double time = times.number(row); time > 0 && std::isfinite(time)) {
      each.push_back({processes_[row], time, error_of(row, times)});
    }
  }
  if (each.size() < 2) {
    return each;
  }
  std::ranges::sort(each, {}, &Observation::process);
  Observations merged;
  for (auto first = each.begin(); first != each.end();) {
    const auto end =
        std::ranges::upper_bound(first, each.end(), first->process, {}, &Observation::process);
    Observation& one = merged.emplace_back(*first);
    // The rows of one process, such as sbench's executions, are samples of it.
    if (const auto count = static_cast<double>(end - first); count > 1) {
      std::vector<double> values;
      std::transform(first, end, std::back_inserter(values), std::mem_fn(&Observation::time));
      one.time = aggregate(values, Aggregation::median);
      for (double& value : values) {
        value = std::abs(std::log(value / one.time));
      }
      const double scatter = deviations_per_mad * aggregate(values, Aggregation::median);
      const double own = std::isinf(first->error) ? 0 : first->error / std::sqrt(count);
      one.error = std::fmax(own, error_from(scatter, count));
    }
    first = end;
  }
  return merged;
}

} // namespace gbench::analyze
