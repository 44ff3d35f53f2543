#pragma once

// These functions summarise a standardized frame on one screen.

#include "analyze/frame.hpp"
#include "analyze/glossary.hpp"
#include "results/page.hpp"

namespace gbench::analyze {

/// Prints a line for each kernel at its largest size, with a column for each model of device.
void print_figures(Frame frame, const Glossary& glossary, Page& page);

/// Prints the rows that failed or were wrong, and then the given warnings and those of the rows.
void print_failures_and_warnings(const Frame& frame, const Glossary& glossary, Names warnings,
                                 Page& page);

} // namespace gbench::analyze
