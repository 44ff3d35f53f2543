#pragma once

#include "gbench/point.hpp"

namespace gbench {

inline constexpr std::uint64_t kibibyte = 1024;
inline constexpr std::uint64_t mebibyte = 1024 * kibibyte;

/// Limits a size so that sizes can be added and multiplied without overflow. Throws Unsupported.
inline void check_byte_size(const Point& point, const Integer& size) {
  if (point[size] > std::int64_t{1} << 48U) {
    point.refuse_here(size, "no memory holds that much; choose a smaller size");
  }
}

} // namespace gbench
