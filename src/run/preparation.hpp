#pragma once

// These functions list and compile a sweep's points without measuring them.

#include "run/compilation.hpp"
#include "run/steps.hpp"

#include <set>

namespace gbench {

/// These implement --list-points and --compile-only. Both return the exit code.
int list_points(const Request& request, const Steps& steps, Machine& machine);
int compile_points(const Request& request, const Steps& steps, Compilation& compilation);

/// Gives the free cores a GPU job's first programs. Opening the GPU takes about as long as they do.
void begin_compiling(const Job& job, Compilation& compilation);

/// Compiles the programs of the points that are `wanted`, on all cores.
void compile_ahead(const Steps& steps, Compilation& compilation,
                   const std::function<bool(const Step&)>& wanted);

/// Implements --print-code, which shows each source once.
class CodePrinter {
public:
  void print(const Step& step);

private:
  std::set<std::size_t> printed_;
};

} // namespace gbench
