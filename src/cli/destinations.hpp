#pragma once

// These functions decide where a run's results go, and in which formats.

#include "run/runner.hpp"

namespace gbench {

namespace options {
extern const Text output;
extern const Text nvbench_json;
extern const Text nvbench_markdown;
extern const Text nvbench_csv;
} // namespace options

/// Checks the output paths, and touches none. Throws UsageError or FileError.
void choose_destinations(Request& request, const Point& run);
/// Applies --columns to stdout. Call it after `choose_destinations`.
void choose_columns(Request& request, const Point& run);

} // namespace gbench
