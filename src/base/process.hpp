#pragma once

#include "base/files.hpp"
#include "gbench/value.hpp"

#include <limits>
#include <string>
#include <sys/types.h>

namespace gbench {

struct Outcome {
  /// The exit code, or 128 + the signal that ended the process.
  int status = 0;
  /// stdout and stderr together.
  std::string output;
  bool has_timed_out = false;
};

/// The child has this process's descriptor `from` under the number `to`.
struct Redirection {
  int from;
  int to;
};

/// Starts a program directly, with no shell between. Each of `settings` is NAME=VALUE, and changes
/// the child's environment. Throws PointFailure.
pid_t start_process(const std::string& program, Names arguments,
                    const std::vector<Redirection>& redirections, Names settings = {});

/// Starts a program in the same way, and waits for its end. After `seconds`, or when gbench gets a
/// signal, the process is ended together with all that it has started.
Outcome run_process(const Names& command, double seconds = std::numeric_limits<double>::infinity(),
                    const Names& settings = {});

/// Returns the full path of a program, looked up as a shell would, or nothing.
std::string find_program(const std::string& name);

} // namespace gbench
