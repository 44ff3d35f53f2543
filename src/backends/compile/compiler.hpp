#pragma once

#include "base/files.hpp"
#include "base/process.hpp"
#include "gbench/point.hpp"
#include "gbench/program.hpp"

#include <functional>
#include <string>

namespace gbench {

/// A compiler with its flags, ready for one source text.
struct Compiler {
  std::string name;
  std::string version;
  /// Whatever else decides the output, such as what -march=native stands for on this node.
  std::string target{};
  Names flags{};
  std::string output_extension;
  std::function<Outcome(const std::string& source, const fs::path& output)> run;
};

/// `base`, then the program's own flags, then the user's, which thus have the last word.
Names compile_flags(Names base, const Program& program, const Point& point);

/// A compiler that is a program of its own. `path` comes from locate_compiler.
Compiler external_compiler(const std::string& path, const Names& flags,
                           const std::string& source_extension,
                           const std::string& output_extension);

/// Looks on PATH, then in `toolkit_folder`. Throws InvalidPoint.
std::string locate_compiler(const std::string& name, const fs::path& toolkit_folder = {});

/// The output of a command that always gives the same, such as `g++ --version`.
const std::string& remembered_output(const Names& command);

} // namespace gbench
