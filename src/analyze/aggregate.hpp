#pragma once

#include "analyze/frame.hpp"

namespace gbench::analyze {

enum class Aggregation : std::uint8_t { median, mean, min, max, std, count, sum };

/// The names are in the order of the enumeration.
inline const Names aggregation_names{"median", "mean", "min", "max", "std", "count", "sum"};

inline const std::string& name_of(Aggregation how) {
  return aggregation_names[static_cast<std::size_t>(how)];
}

/// Without numbers the result is NaN, except for the count and the sum. `std` is the sample
/// standard deviation.
double aggregate(std::vector<double> numbers, Aggregation how);

inline double median_of(const Series& series, std::span<const RowIndex> rows) {
  return aggregate(numbers_of(series, rows), Aggregation::median);
}

/// Text has only a count, a least and a greatest value.
bool can_aggregate(const Series& series, Aggregation how);

/// Returns a cell for each group. Missing cells are ignored.
Series aggregate(const Series& series, const std::vector<Rows>& groups, Aggregation how);

/// For an even count, returns the lower of the middle two. There must be at least one number.
double lower_median(std::vector<double> numbers);

/// This is the ratio of a normal distribution's standard deviation to its median absolute
/// deviation.
inline constexpr double deviations_per_mad = 1.4826;

} // namespace gbench::analyze
