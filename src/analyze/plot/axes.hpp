#pragma once

#include "analyze/plot/chart.hpp"

namespace gbench::analyze {

/// For the sorted values of a numeric parameter: logarithmic where they grow geometrically.
Axis sweep_axis(const std::vector<double>& values);

/// Places 0, 1, 2 and so on.
Axis even_axis(const std::vector<Value>& values);

/// For measured values: from zero, or by powers of ten.
Axis value_axis(double least, double most, bool logarithmic);

/// Round steps between limits that stay as they are.
Axis fixed_axis(double low, double high);

} // namespace gbench::analyze
