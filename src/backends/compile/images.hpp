#pragma once

#include "base/files.hpp"
#include "gbench/program.hpp"

#include <map>

namespace gbench {

/// The compiled programs of one point. A device loads only these, so it never runs a compiler.
struct Images {
  /// The key is the identity of the program.
  std::map<std::string, std::string> files;

  void add(const Program& program, const fs::path& file);
  /// Throws PointFailure for a program that is not among them, or that may not be executed.
  [[nodiscard]] fs::path file_of(const Program& program) const;
};

/// Returns text that differs for any two programs that one point may compile differently.
std::string identity_of(const Program& program);

} // namespace gbench
