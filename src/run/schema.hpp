#pragma once

// These functions derive the columns of a result file from the benchmarks' declarations.

#include "results/row.hpp"
#include "run/job.hpp"

namespace gbench {

/// Returns `bandwidth`, `throughput`, or nothing.
std::string rate_column(WorkKind kind);
std::string headline_column(const Benchmark& benchmark);

/// Throws UsageError if an option has the name of another column.
Schema result_schema(const std::vector<Job>& jobs);
/// Returns the columns of --list-points: the options, and the memory that each point needs.
Schema point_schema(const std::vector<Job>& jobs);

/// Adds a column for each tag, before the last column.
void add_tag_columns(Schema& schema, const Results& tags);

/// Returns every column that a file of this benchmark may have.
Schema possible_columns(const Benchmark& benchmark);

/// Returns the cell `roles`, which lists the benchmark's own options and results, and its headline.
std::string roles_of(const Benchmark& benchmark);

} // namespace gbench
