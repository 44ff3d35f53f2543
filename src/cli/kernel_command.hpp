#pragma once

// `gbench kernel`, whose options come from the user's file.

#include "cli/commands.hpp"

namespace gbench {

/// Returns the command as it is without a file, which serves the help, the completion and --new.
Command kernel_command();

/// The word of the command line that is the kernel file, or nothing.
std::string kernel_file_among(const Names& words);

/// Throws UsageError or FileError.
Benchmark benchmark_from_file(const std::string& file);

/// Adds a range of all rivals, unless the settings name one. It comes last, so that the rivals of
/// one problem run one after another.
void add_rivals(Settings& settings, const Benchmark& benchmark);

} // namespace gbench
