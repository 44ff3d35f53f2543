#pragma once

// These functions present a history to a reader.

#include "analyze/history/history.hpp"
#include "results/page.hpp"

namespace gbench::analyze {

/// Gives the verdict in one sentence.
std::string history_verdict(const History& history);

/// These return a line for each case whose latest run is broken, and for each whose latest run
/// alone is off its level.
Names broken_cases(const History& history);
Names unconfirmed_cases(const History& history);

/// Returns a line for each warning of the rows, which names its runs.
Names warned_runs(const History& history);

/// Prints the steps, those three lists, and the verdict.
void print_history(const History& history, Page& page);

/// Makes an HTML page with the same content, and a chart for each case.
std::string history_page(const History& history);

} // namespace gbench::analyze
