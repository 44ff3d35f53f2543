#pragma once

// Single values as users type them. Every function throws UsageError.

#include "gbench/errors.hpp"
#include "gbench/parameter.hpp"

#include <string_view>

namespace gbench {

/// Parses 1000000, 1e6, 2^20, 1_000_000, 4k or 4Ki. Where bytes are allowed it also parses 4GiB or
/// 500MB, which give a ByteCount.
Value parse_integer(std::string_view text, bool allow_bytes);
double parse_real(std::string_view text);
bool parse_switch(std::string_view text);

/// Parses one value of the parameter's type, or one slot of a tuple. Choices come back by their own
/// name.
Value parse_scalar(const Parameter& parameter, std::string_view text);

/// Calls `parse`, and names the option in its error.
template <class Parse>
auto for_option(const Parameter& option, const Parse& parse) {
  try {
    return parse();
  } catch (const UsageError& error) {
    throw UsageError("--{}: {}", option.name, error.what());
  }
}

} // namespace gbench
