#pragma once

#include "analyze/plot/chart.hpp"

namespace gbench::analyze {

/// Makes an axis for the sorted values of a numeric option. It is logarithmic if they grow
/// geometrically.
Axis sweep_axis(const std::vector<double>& values);

/// Puts the values at the places 0, 1, 2 and so on.
Axis even_axis(const std::vector<Value>& values);

/// Makes an axis for measured values. It includes zero, or else ends at powers of ten.
Axis value_axis(double least, double most, bool logarithmic);

/// These keep the limits as they are, and put ticks at round numbers between them.
Axis fixed_axis(double low, double high);
Axis fixed_logarithmic_axis(double low, double high);

} // namespace gbench::analyze
