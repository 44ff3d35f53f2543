#pragma once

// Converts rows to records. Rows that were just measured take the same way as saved ones, and so
// get the same verdicts.

#include "analyze/frame.hpp"
#include "check/record.hpp"

namespace gbench::check {

/// Returns a record for each run of each host.
std::vector<NodeRecord> records_of(const analyze::Frame& frame);

} // namespace gbench::check
