#pragma once

#include "analyze/plot/chart.hpp"

namespace gbench::analyze {

/// Returns the peak rate of each model of device, in the unit of `rates`. It is computed from
/// `percent-of-peak`, so it works for the files of every tool.
std::vector<Reference> peaks_of(const Frame& frame, const Series& rates);

} // namespace gbench::analyze
