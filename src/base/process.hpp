#pragma once

#include "base/files.hpp"
#include "gbench/value.hpp"

#include <string>
#include <sys/types.h>

namespace gbench {

struct Outcome {
  /// The exit code, or 128 + the signal that ended the process.
  int status = 0;
  /// stdout and stderr together.
  std::string output;
};

/// The child has this process's descriptor `from` under the number `to`.
struct Redirection {
  int from;
  int to;
};

/// Starts a program directly, with no shell between. Throws PointFailure.
pid_t start_process(const std::string& program, Names arguments,
                    const std::vector<Redirection>& redirections);

/// Likewise, and waits for its end.
Outcome run_process(const Names& command);

/// The full path of a program, looked up as a shell would, or nothing.
std::string find_program(const std::string& name);

} // namespace gbench
