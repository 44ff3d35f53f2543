#pragma once

#include "analyze/plot/chart.hpp"

namespace gbench::analyze {

/// Draws the chart, without its titles, as an element for a page. A report is often made on a
/// cluster's node, so this does not use gnuplot.
std::string svg_of(const Chart& chart);

} // namespace gbench::analyze
