#pragma once

#include <cstdint>

namespace gbench {

constexpr std::uint64_t ceil_div(std::uint64_t count, std::uint64_t step) {
  return (count + step - 1) / step;
}

constexpr std::uint64_t round_up(std::uint64_t count, std::uint64_t step) {
  return ceil_div(count, step) * step;
}

} // namespace gbench
