#pragma once

// An option in words, for the help, the reference and the man page.

#include "gbench/parameter.hpp"

namespace gbench {

/// Returns a text such as "-o, --output FILE".
std::string option_heading(const Parameter& parameter);

/// What it does, and then a line each for its choices, its default and what --tune tries.
Names option_lines(const Parameter& parameter);

} // namespace gbench
