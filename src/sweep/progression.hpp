#pragma once

#include "gbench/parameter.hpp"

#include <cstdint>
#include <functional>
#include <string_view>

namespace gbench {

inline constexpr std::uint64_t max_points = 1'000'000;

/// Values that are counted when parsed and computed when asked for.
struct Progression {
  std::uint64_t count = 0;
  std::function<Value(std::uint64_t)> at;
};

/// Parses one item of a range: a value, or for numbers `1-8`, `1-8:*2`, `0:5` or `0:50:10`. Throws
/// UsageError where it is empty, never ends, or has more than max_points values.
Progression parse_progression(const Parameter& parameter, std::string_view text);

} // namespace gbench
