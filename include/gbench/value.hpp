#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace gbench {

/// A size typed in bytes. It becomes a count of elements once the element type is known.
struct ByteCount {
  std::int64_t bytes = 0;
  bool operator==(const ByteCount&) const = default;
};

using Tuple = std::vector<std::int64_t>;
using Names = std::vector<std::string>;
using Unset = std::monostate;
using Value = std::variant<Unset, bool, std::int64_t, double, std::string, ByteCount, Tuple, Names>;

inline bool is_set(const Value& value) {
  return !std::holds_alternative<Unset>(value);
}

/// Returns the value as it could be typed again, at full precision and in any locale.
std::string to_text(const Value& value);

/// Returns NaN for anything but a number.
double to_number(const Value& value);

} // namespace gbench
