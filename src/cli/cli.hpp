#pragma once

#include "backends/machine.hpp"
#include "benchmarks/catalogue.hpp"

namespace gbench {

/// Does what the command line says, and returns the exit code. Errors go to stderr.
int run_command_line(const Names& command_line, const Catalogue& catalogue, Machine& machine);

} // namespace gbench
