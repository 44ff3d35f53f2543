#pragma once

#include "analyze/plot/chart.hpp"

namespace gbench::analyze {

/// Returns the ok rows that have both `operations` and `bytes`.
Rows roofline_rows(const Frame& frame);

/// Draws those rows of a standardized frame under their devices' roofs. A roof is measured where
/// the frame has rows for it, and is otherwise the device's peak. Of the request it uses the limits
/// and the references, in GFLOP/s. Throws Error if there is no such row.
Chart make_roofline(const Frame& frame, const Glossary& glossary, const ChartRequest& request);

} // namespace gbench::analyze
