#pragma once

// The edges of the range kinds' bins.

#include "benchmarks/histogram/problem.hpp"

namespace gbench::histogram {

/// Returns at least two levels, which rise strictly in the type. Throws InvalidPoint or FileError.
std::vector<Exact> read_levels(const std::string& file, const SampleType& type);

/// Returns the bins + 1 levels of a resolved point, each rounded up to the samples' type.
std::vector<Rank> levels_of(const Point& point);

} // namespace gbench::histogram
