#pragma once

#include "analyze/plot/chart.hpp"

namespace gbench::analyze {

enum class Picture : std::uint8_t { png, svg, pdf, text };

/// Returns the bytes of the picture. `resolution` is a PNG's dots per inch, or a text's columns.
/// Throws Error, which says how to install gnuplot if it is missing.
std::string draw(const Chart& chart, Picture picture, int resolution);

} // namespace gbench::analyze
