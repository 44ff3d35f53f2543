#pragma once

#include "results/row.hpp"

namespace gbench {

/// The columns that --columns names, in that order. The name of a tuple stands for all of its
/// slots. Throws UsageError for a name that the run has no column of, or that comes twice.
Schema chosen_columns(const Schema& schema, const Names& names);

} // namespace gbench
