#pragma once

// The C++ that stands in and after the user's own, with #line directives that lead every message
// of a compiler back to the user's file.

#include "own_kernel/instance.hpp"

namespace gbench::own {

struct Macro {
  std::string name;
  std::string value;
  Location where;
};

using Macros = std::vector<Macro>;

enum class Headers : std::uint8_t {
  all,
  /// This choice is for NVRTC and hiprtc, which have no standard library and need no runtime's
  /// header.
  without_standard,
  /// This choice is for the host's compiler, on a machine that may have only the other vendor's
  /// toolkit. It gets no library of GPU code.
  runtime_if_present,
};

/// The macros hold in the user's own lines, and not in any other header or after the text.
std::string view_text(const SourceView& view, const Macros& macros, Headers headers);

struct Function {
  /// The C++ expression that names the function.
  std::string expression;
  /// The name that messages use.
  std::string name;
  Location where;
  bool takes_stream = false;
};

struct CheckedFunction {
  /// Text that does not compile unless the function takes the declared arguments. It also defines
  /// the constant gbench_fits.
  std::string checks;
  /// An expression for the function, to follow that text.
  std::string pointer;
};

CheckedFunction checked_function(const Instance& instance, const Function& function);

} // namespace gbench::own
