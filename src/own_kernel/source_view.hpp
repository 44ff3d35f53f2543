#pragma once

// One file holds the reference, the kernels and the launchers, and each has a compiler of its own.
// A view is the part that one of them reads, with the user's headers put in place.

#include "gbench/value.hpp"
#include "own_kernel/location.hpp"

#include <map>
#include <set>

namespace gbench::own {

enum class Part : std::uint8_t { reference, kernel, launcher };

struct ViewLine {
  Location where;
  std::string code;
  /// What the line includes, if that is not one of the user's own headers.
  std::string header{};
  /// It is an #if or one of its kind, after which a compiler may have skipped a #line.
  bool is_conditional = false;
  /// No condition that only the compiler can decide encloses it.
  bool is_certain = true;
};

struct SourceView {
  std::vector<ViewLine> lines;
  /// Each identifier, and the first line that has it.
  std::map<std::string, Location, std::less<>> identifiers;
  /// The user's headers.
  std::set<std::string> files;
  /// It includes a header that may be the user's, but that only the compiler can find.
  bool is_incomplete = false;

  [[nodiscard]] bool mentions(std::string_view name) const {
    return is_incomplete || identifiers.contains(name);
  }
};

/// Reads the files with read_file_once. Throws UsageError or FileError.
SourceView view_of(const std::string& file, Part part);

/// Returns the directive's name and the rest of the line, or two empty texts for any other line.
std::pair<std::string_view, std::string_view> directive_of(std::string_view code);

/// Whether the header is the standard library's or the GPU runtime's. For a compiler that lacks
/// those, a prelude stands in.
bool is_standard_header(const std::string& header);
/// Whether it comes with a toolkit, and has only what a kernel may use.
bool is_device_header(const std::string& header);
/// Whether only a GPU's compiler can read it.
bool is_gpu_library(const std::string& header);

} // namespace gbench::own
