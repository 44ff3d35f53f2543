#pragma once

#include "analyze/frame.hpp"

namespace gbench::analyze {

/// Returns the rows that meet a condition in the language of pandas' query. Throws UsageError.
Rows matching_rows(const Frame& frame, const std::string& filter);

} // namespace gbench::analyze
