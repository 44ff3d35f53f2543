#pragma once

// From benchmarks' declarations to the columns of a result file.

#include "results/row.hpp"
#include "run/job.hpp"

namespace gbench {

/// `bandwidth`, `throughput`, or nothing.
std::string rate_column(WorkKind kind);
std::string headline_column(const Benchmark& benchmark);

/// Throws UsageError if an option has the name of another column.
Schema result_schema(const std::vector<Job>& jobs);
/// For --list-points: the options, and the memory that each point needs.
Schema point_schema(const std::vector<Job>& jobs);

/// Each gets a column before the last.
void add_tag_columns(Schema& schema, const Results& tags);

/// Every column that a file of this benchmark may have.
Schema possible_columns(const Benchmark& benchmark);

/// The cell `roles`: its own options and results, and its headline.
std::string roles_of(const Benchmark& benchmark);

} // namespace gbench
