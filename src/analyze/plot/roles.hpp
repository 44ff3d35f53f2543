#pragma once

// Chooses the rows and the columns that a chart draws.

#include "analyze/glossary.hpp"
#include "analyze/query/arrange.hpp"

namespace gbench::analyze {

/// The part that each column plays in a chart.
struct Roles {
  /// This column runs along x. It is null for a chart of bars.
  const Series* along = nullptr;
  /// Each combination of these columns is a series, and has their values as its label.
  Keys apart{};
  /// These columns vary within a point, so the point aggregates over them.
  Keys pooled{};
  /// These problem options differ between the series, but are not needed to label them.
  Keys unlabelled{};
};

/// Without groups, x is a swept problem option, or else a tuning option with three values or more.
/// Any other numeric option becomes x only if the caller `needs_x_axis`.
Roles find_roles(const Frame& frame, const Glossary& glossary, const Arrangement& arrangement,
                 bool needs_x_axis);

/// Several benchmarks share no x axis, so this returns the rows of the longest sweep. It prefers a
/// sweep that has rates.
Rows longest_sweep(const Frame& frame);

/// Returns the column that runs along y. Throws UsageError.
const Series& plotted_column(const Frame& frame, const Glossary& glossary,
                             const Arrangement& arrangement);

} // namespace gbench::analyze
