#pragma once

#include "analyze/plot/chart.hpp"

namespace gbench::analyze {

/// An element for a page, without the chart's titles. A report is often made on a cluster's node,
/// so this does without gnuplot.
std::string svg_of(const Chart& chart);

} // namespace gbench::analyze
