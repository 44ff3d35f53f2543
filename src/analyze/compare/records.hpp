#pragma once

// These functions write a comparison for programs to read.

#include "analyze/compare/comparison.hpp"

namespace gbench::analyze {

/// Returns a row for each line of each measure.
Frame lines_of(const Comparison& comparison);

/// CSV has no place for a list. So if there are warnings, each line gets those of its two sides.
void add_warning_columns(Frame& lines, const Comparison& comparison);

/// Writes JSON with those rows, the summary, and what was not compared.
void write_document(const Comparison& comparison, const Both<std::string>& files, Sink& sink);

} // namespace gbench::analyze
