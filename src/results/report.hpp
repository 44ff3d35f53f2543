#pragma once

#include "results/spool.hpp"

#include <cstdint>

namespace gbench {

enum class Report : std::uint8_t {
  all_medians, ///< a line for each point and name: the median over its executions
  best_median, ///< of those, the fastest tuning of each problem
  full,        ///< every row
};

/// The lines that a table shows. Rows that failed or were wrong are never merged away.
RowSource report_lines(Report report, const Schema& schema, RowSource rows);

/// A table shows a tuple in one column, as it is typed.
Schema with_tuples_joined(const Schema& schema);
Row with_tuples_joined(Row line, const Schema& schema);

} // namespace gbench
