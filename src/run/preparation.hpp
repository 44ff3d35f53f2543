#pragma once

// What is done with a sweep's points short of measuring them.

#include "run/steps.hpp"

#include <set>

namespace gbench {

/// --list-points and --compile-only. Both return the exit code.
int list_points(const Request& request, const Steps& steps, Machine& machine);
int compile_points(const Request& request, const Steps& steps);

/// Compiles the CPU's kernels on all cores.
void compile_ahead(const Steps& steps, Machine& machine);

/// --print-code, which shows each source once.
class CodePrinter {
public:
  void print(const Step& step);

private:
  std::set<std::size_t> printed_;
};

} // namespace gbench
