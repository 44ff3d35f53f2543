#pragma once

// These functions gather the column `warnings`, so that each warning can be shown once.

#include "analyze/frame.hpp"

namespace gbench::analyze {

struct RowWarning {
  std::string text;
  /// These rows have the warning. They are in order.
  Rows rows;
};

/// Returns each warning of those rows once, in the order in which they first appear.
std::vector<RowWarning> warnings_in(const Frame& frame, const Rows& rows);

/// Joins the warnings of those rows as in a cell. The value is missing if there are none.
Value warnings_cell(const Frame& frame, const Rows& rows);

/// Checks whether a run's warning, which ends with a remedy, is the same as a row's.
bool is_same_warning(std::string_view of_run, std::string_view of_row);

/// Names the devices of those rows in the order of the rows, and counts those beyond `most`.
std::string device_list(const Frame& frame, const Rows& rows, std::size_t most);

} // namespace gbench::analyze
