#pragma once

#include "gbench/value.hpp"
#include "own/formats.hpp"

namespace gbench::own {

using gbench_own::Format;
using Bits = gbench_own::Word;

struct ElementType {
  std::string name;
  Format format;
  unsigned bytes;
  /// The type's name in the code that gbench compiles.
  std::string cpp_name;
  /// Other names that C++ has for it.
  Names cpp_aliases{};
  /// A float type has these two: the gap between 1 and the next value, and that between 0 and the
  /// next.
  double epsilon = 0;
  double smallest = 0;

  [[nodiscard]] bool is_float() const { return format >= Format::float16; }
  [[nodiscard]] bool is_half() const { return is_float() && bytes == 2; }
  [[nodiscard]] double decode(Bits bits) const { return gbench_own::decode(format, bytes, bits); }
  /// The type must be a float.
  [[nodiscard]] Bits encode(double value) const { return gbench_own::encode_float(format, value); }
  /// The type must be an integer for these three.
  [[nodiscard]] __int128_t lowest() const;
  [[nodiscard]] __int128_t highest() const;
  [[nodiscard]] __int128_t integer(Bits bits) const;
  /// Formats a value for a message.
  [[nodiscard]] std::string text(Bits bits) const;
};

/// Accepts gbench's names in any letter case, and C++'s names. Returns null for any other.
const ElementType* find_type(const std::string& name);

inline constexpr const char* type_names =
    "int8 to int64, uint8 to uint64, float16, bfloat16, float32 or float64";

} // namespace gbench::own
