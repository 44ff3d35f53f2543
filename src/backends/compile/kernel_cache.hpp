#pragma once

// Compiling one source text, and the name under which the result is kept.

#include "backends/compile/cache_folder.hpp"
#include "backends/compile/compiler.hpp"

namespace gbench {

/// Changes with everything that decides the compiler's output.
std::string cache_name(const std::string& source, const Compiler& compiler);

struct Compiled {
  /// Empty if the compiler failed.
  std::string image;
  /// All that the compiler printed.
  std::string log;
  /// The line of the log that says most about a failure.
  std::string first_error;
};

/// Throws PointFailure if the compiler does not start.
Compiled compile(const std::string& source, const Compiler& compiler);

} // namespace gbench
