#pragma once

// The options that hold for a whole run: where results go, and what counts as failure.

#include "benchmarks/catalogue.hpp"
#include "run/runner.hpp"

namespace gbench {

namespace options {
extern const Flag help;
extern const Flag version;
extern const Text format;
extern const Text report;
extern const Text columns;
extern const Flag quiet;
extern const Flag keep_samples;
} // namespace options

const Parameters& run_parameters();
/// Leaves out --columns for a kernel file that has an option of that name.
Parameters run_parameters_beside(const Benchmark& benchmark);
/// All that may come before a path.
Parameters common_parameters();

/// The run options among the settings, with their defaults. Throws UsageError.
Point read_run_options(const Settings& settings, const Parameters& parameters);

Format format_named(const std::string& name);

/// Everything of a request but its tasks. Checks the output paths, and touches none. A run that
/// `has_burn` is always verified, and cannot be resumed.
Request make_request(Settings settings, const Names& command_line, const Catalogue& catalogue,
                     bool has_burn = false);

} // namespace gbench
