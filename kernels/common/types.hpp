#pragma once

// Run-time GPU compilers have no <cstdint>. This file is shared with the host.

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u128 = __uint128_t;
using f32 = float;
using f64 = double;

template <class T>
constexpr bool is_floating = static_cast<T>(0.5) != 0;

template <bool first, class First, class Second>
struct Selector {
  using Type = First;
};

template <class First, class Second>
struct Selector<false, First, Second> {
  using Type = Second;
};

template <bool first, class First, class Second>
using Select = typename Selector<first, First, Second>::Type;
