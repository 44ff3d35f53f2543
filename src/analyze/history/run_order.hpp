#pragma once

#include "analyze/read/reader.hpp"

#include <ctime>

namespace gbench::analyze {

/// Returns the seconds since 1970, or nothing for an empty date. Throws FileError, which names the
/// file, for a date that is not in ISO 8601.
std::optional<std::time_t> seconds_of(const std::string& date, const std::string& file);

/// Gives the rows that have no `date` the one of their file's context, if it has one.
void add_context_dates(ResultSet& results);

/// Returns the rows of each run. A run is one command, and has one file or one for each rank. Runs
/// without a date come first, by their files' names, and then the others by date. Throws FileError
/// for a date that is not in ISO 8601.
std::vector<Rows> runs_in_order(const Frame& frame);

} // namespace gbench::analyze
