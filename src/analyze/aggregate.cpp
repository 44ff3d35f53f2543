#include "analyze/aggregate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gbench::analyze {
namespace {

double sum_of(const std::vector<double>& numbers) {
  return static_cast<double>(std::accumulate(numbers.begin(), numbers.end(), 0.0L));
}

double deviation_of(std::vector<double> numbers) {
  const auto count = static_cast<double>(numbers.size());
  const double mean = sum_of(numbers) / count;
  for (double& number : numbers) {
    number = (number - mean) * (number - mean);
  }
  return std::sqrt(sum_of(numbers) / (count - 1));
}

double middle_of(std::vector<double> numbers) {
  const auto upper = numbers.begin() + (std::ssize(numbers) / 2);
  std::ranges::nth_element(numbers, upper);
  return numbers.size() % 2 == 1 ? *upper
                                 : (*std::max_element(numbers.begin(), upper) + *upper) / 2;
}

/// Picks the cell itself, so that integers and text keep their type.
Series extremes(const Series& series, const std::vector<Rows>& groups, Aggregation how) {
  Rows picked;
  for (const Rows& rows : groups) {
    RowIndex best = rows.front();
    for (const RowIndex row : rows) {
      const bool beats =
          how == Aggregation::min ? series.before(row, best) : series.before(best, row);
      best = series.has(row) && (beats || !series.has(best)) ? row : best;
    }
    picked.push_back(best);
  }
  return series.take(picked);
}

} // namespace

double aggregate(std::vector<double> numbers, Aggregation how) {
  const auto count = static_cast<double>(numbers.size());
  if (numbers.empty() && how != Aggregation::count && how != Aggregation::sum) {
    return NAN;
  }
  switch (how) {
  case Aggregation::median:
    return middle_of(std::move(numbers));
  case Aggregation::mean:
    return sum_of(numbers) / count;
  case Aggregation::min:
    return std::ranges::min(numbers);
  case Aggregation::max:
    return std::ranges::max(numbers);
  case Aggregation::std:
    return deviation_of(std::move(numbers));
  case Aggregation::sum:
    return sum_of(numbers);
  case Aggregation::count:
    break;
  }
  return count;
}

bool can_aggregate(const Series& series, Aggregation how) {
  return !series.holds<std::string>() || how == Aggregation::count || how == Aggregation::min ||
         how == Aggregation::max;
}

Series aggregate(const Series& series, const std::vector<Rows>& groups, Aggregation how) {
  if (how == Aggregation::min || how == Aggregation::max) {
    return extremes(series, groups, how);
  }
  const bool counts = how == Aggregation::count;
  std::vector<double> results;
  results.reserve(groups.size());
  for (const Rows& rows : groups) {
    results.push_back(counts ? static_cast<double>(std::ranges::count_if(
                                   rows, [&](RowIndex row) { return series.has(row); }))
                             : aggregate(numbers_of(series, rows), how));
  }
  const auto is_whole = [](double number) {
    return std::isnan(number) || (number == std::floor(number) && std::abs(number) < 0x1p62);
  };
  const bool whole = counts || (!series.holds<double>() && std::ranges::all_of(results, is_whole));
  Column column = series.column();
  column.unit = counts ? Unit::none : column.unit;
  return {column, std::move(results), whole};
}

double lower_median(std::vector<double> numbers) {
  const auto middle = numbers.begin() + ((std::ssize(numbers) - 1) / 2);
  std::ranges::nth_element(numbers, middle);
  return *middle;
}

} // namespace gbench::analyze
