#pragma once

// The functions of a view, as far as its brackets show them without a compiler.

#include "own_kernel/source_view.hpp"

namespace gbench::own {

struct FunctionText {
  std::string name;
  /// The text before the body, or before the semicolon of a declaration.
  std::string head;
  /// The last word of each parameter, which is mostly its name.
  Names parameters;
  std::string body;
  /// Its first character and the one after its last, in the view's lines joined by line breaks.
  std::size_t start = 0;
  std::size_t end = 0;
};

/// Returns an empty list if the brackets do not pair up, as where each branch of an #if opens one.
std::vector<FunctionText> functions_in(const SourceView& view);

/// Blanks the kernels, the functions that launch them, and the device functions that nothing else
/// calls. The host's compiler could not read those.
void leave_out_gpu_code(SourceView& view, const Names& launchers);

} // namespace gbench::own
