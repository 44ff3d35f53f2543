#pragma once

#include "backends/machine.hpp"
#include "benchmarks/catalogue.hpp"

namespace gbench {

/// Does what the command line says, and returns the exit code. Errors go to stderr.
/// A worker is the same program, started again. So `main` must pass on its arguments, and make the
/// same catalogue and machine each time.
int run_command_line(const Names& command_line, const Catalogue& catalogue, Machine& machine);

} // namespace gbench
