#pragma once

#include "own_kernel/kernel_file.hpp"
#include "sweep/range.hpp"

namespace gbench::own {

/// Reads what follows `problem`, `tune` or `define`. `file` has the options above it.
DeclaredOption read_option(const std::string& keyword, LineReader& line, const KernelFile& file);

/// Returns the values that the line gives an option that has no formula.
Range declared_values(const Parameter& parameter);

} // namespace gbench::own
