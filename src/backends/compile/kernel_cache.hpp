#pragma once

// Compiling one source text, and the name under which the result is kept.

#include "backends/compile/cache_folder.hpp"
#include "backends/compile/compiler.hpp"

namespace gbench {

/// Returns a name that changes with everything that decides the compiler's output.
std::string cache_name(const std::string& source, const Compiler& compiler);

/// Returns the source without its empty lines and line numbers, which an edit elsewhere in a file
/// moves.
std::string without_places(const std::string& source);

/// The image of a program with a `kernel_expression` ends with that kernel's symbol.
std::string with_symbol(const std::string& image, const std::string& symbol);
std::string symbol_in(std::string_view image);

struct Compiled {
  /// This is empty if the compiler failed.
  std::string image;
  /// All that the compiler printed.
  std::string log;
  /// The line of the log that says most about a failure.
  std::string first_error;
};

/// Throws PointFailure if the compiler does not start.
Compiled compile(const std::string& source, const Compiler& compiler,
                 const std::string& user_file = "");

} // namespace gbench
