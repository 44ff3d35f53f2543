#pragma once

#include "analyze/plot/chart.hpp"

namespace gbench::analyze {

/// The unit of a chart's y axis, and the factor that converts the file's numbers to it.
struct Scale {
  std::string unit;
  double factor = 1;
};

/// Chooses a unit that gives short numbers. If the request has limits or references, the axis keeps
/// the file's unit, because the user wrote them in that unit.
Scale scale_of(const Frame& frame, const Series& values, const ChartRequest& request);

} // namespace gbench::analyze
