#pragma once

#include "base/files.hpp"
#include "base/process.hpp"
#include "gbench/point.hpp"
#include "gbench/program.hpp"

#include <functional>
#include <string>

namespace gbench {

/// What decides a compiler's output, besides the source text.
struct CompilerInputs {
  /// The options that take effect, with those that a wrapper or a variable adds. The content of
  /// each file that they name counts too.
  Names words{};
  /// Where it looks for headers, besides the folders that the words name.
  Names header_folders{};
};

/// A compiler with its flags, ready for one source text.
struct Compiler {
  std::string name;
  std::string version;
  /// Anything else that decides the output, such as what -march=native means on this node.
  std::string target{};
  Names flags{};
  std::string output_extension;
  std::function<Outcome(const std::string& source, const fs::path& output)> run;
  /// This may have to run the compiler, so only the cache calls it. Throws PointFailure.
  std::function<CompilerInputs()> inputs;
};

/// Returns the time limit of one compilation. Throws UsageError if GBENCH_COMPILE_TIMEOUT is no
/// time.
double compile_seconds();
/// Says that the compiler has run into that limit, and how to raise it.
std::string timeout_message(const std::string& command, double seconds);

/// Returns `base`, then the program's own flags, then the user's, which therefore take precedence.
Names compile_flags(Names base, const Program& program, const Point& point);

/// Describes a compiler that is a program of its own. `path` comes from locate_compiler.
Compiler external_compiler(const std::string& path, const Names& flags,
                           const std::string& source_extension,
                           const std::string& output_extension);

/// Returns the folders in which GCC and Clang look for headers without being told by an option.
Names default_header_folders();

/// Returns the files in `folder` whose names start with `prefix`, in the order of their names.
Names files_starting_with(const fs::path& folder, std::string_view prefix);

/// Looks on PATH, then in `toolkit_folder`. Throws InvalidPoint.
std::string locate_compiler(const std::string& name, const fs::path& toolkit_folder = {});

/// Returns the output of a command that always gives the same, such as `g++ --version`. Throws
/// PointFailure if it does not return.
const std::string& remembered_output(const Names& command);

} // namespace gbench
