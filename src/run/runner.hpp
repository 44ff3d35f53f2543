#pragma once

#include "run/request.hpp"
#include "run/workers/workers.hpp"

namespace gbench {

/// Checks every point and output path, then runs the points. Returns the exit code. Whatever it
/// throws, the rows so far have been written.
int run(const Request& request, Machine& machine, Workers& workers);

} // namespace gbench
