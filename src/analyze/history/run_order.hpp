#pragma once

#include "analyze/read/reader.hpp"

namespace gbench::analyze {

/// Gives the rows that have no `date` the one of their file's context, if it has one.
void add_context_dates(ResultSet& results);

/// The rows of each run, which is one command's, in one file or in one for each rank. The runs
/// without a date come first, by their files' names, and then the others by date. Throws FileError
/// for a date that is not in ISO 8601.
std::vector<Rows> runs_in_order(const Frame& frame);

} // namespace gbench::analyze
