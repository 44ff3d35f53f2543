#pragma once

#include "gbench/value.hpp"

#include <string>

namespace gbench {

struct Outcome {
  /// The exit code, or 128 + the signal that ended the process.
  int status = 0;
  /// stdout and stderr together.
  std::string output;
};

/// Runs a program directly, with no shell between. Throws PointFailure if it cannot start.
Outcome run_process(const Names& command);

/// The full path of a program, looked up as a shell would, or nothing.
std::string find_program(const std::string& name);

} // namespace gbench
