#pragma once

// What the commands that read result files share.

#include "analyze/query/arrange.hpp"
#include "analyze/read/reader.hpp"
#include "cli/commands.hpp"
#include "results/outputs.hpp"

namespace gbench {

namespace options {
extern const Text filter;
extern const Text group;
extern const Flag auto_group;
extern const Text aggregation;
extern const Text table_output;
extern const Text table_format;
} // namespace options

analyze::Glossary glossary_of(const Catalogue& catalogue);

/// Keeps the rows that --filter asks for, with a note if there are none.
void apply_filter(analyze::Frame& frame, const Invocation& call);

/// The grouping options, and `selection`'s columns.
analyze::Arrangement arrangement_of(const Invocation& call, const Text& selection);

/// Reads a percentage, as in `--threshold 5` or `--threshold 5%`. Throws UsageError.
double fraction_of(const Invocation& call, const Text& option);

/// Throws UsageError if the file is one of the inputs, and FileError if it cannot be written.
void check_output(const fs::path& path, const Names& inputs);

bool is_html_file(const fs::path& path);

/// The files of -o, then stdout.
std::vector<Destination> table_destinations(const Invocation& call, const Names& inputs);

} // namespace gbench
