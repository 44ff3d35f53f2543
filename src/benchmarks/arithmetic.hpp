#pragma once

#include <concepts>
#include <type_traits>

namespace gbench {

template <std::integral T>
constexpr T ceil_div(T count, std::type_identity_t<T> step) {
  return (count + step - 1) / step;
}

template <std::integral T>
constexpr T round_up(T count, std::type_identity_t<T> step) {
  return ceil_div(count, step) * step;
}

} // namespace gbench
