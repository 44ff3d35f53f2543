#pragma once

// Turns the rows of a frame into the curves or the bars of a chart.

#include "analyze/plot/chart.hpp"
#include "analyze/plot/roles.hpp"

namespace gbench::analyze {

/// Adds a curve for each series, with the values multiplied by `factor`, and sets the x axis.
/// Throws UsageError if there are too many series, and Error if there is no point to draw.
void add_curves(Chart& chart, const Frame& frame, const Roles& roles, const Series& values,
                const ChartRequest& request, double factor);

/// Puts the best bar first: the shortest one for a time, and otherwise the longest.
void sort_bars(Chart& chart, Unit unit);

/// Where a curve has more points than a picture can show, keeps the lowest and the highest point
/// of each narrow strip along x. Returns whether any curve lost points.
bool thin_dense_curves(Chart& chart);

} // namespace gbench::analyze
