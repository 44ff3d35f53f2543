#pragma once

// These functions decide which rows count for which test of a rate.

#include "check/cells.hpp"
#include "check/record.hpp"

namespace gbench::check {

/// Names the test that the row belongs to, and leaves the value unset.
std::optional<Figure> figure_of(const Cells& cells, const std::string& benchmark);

/// `row` is what `figure_of` has given. Of the rows with the most bytes, the best counts.
void add_figure(DeviceRecord& record, const Cells& cells, Figure row, const std::string& state,
                const std::string& reason);

} // namespace gbench::check
