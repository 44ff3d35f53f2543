#pragma once

// gbench puts this before a reference or a CPU kernel.

#define GBENCH_HOST_CODE

#include "common/team.hpp"
#include "own/formats.hpp"
#include "own/invoke.hpp"

#include <cstddef>
#include <cstdint>

namespace gbench {

/// A 16-bit float that computes in float, for compilers that have none of their own.
template <gbench_own::Format format>
class Half {
public:
  Half() = default;
  Half(double value) : bits_(static_cast<std::uint16_t>(gbench_own::encode_float(format, value))) {}
  operator float() const { return static_cast<float>(gbench_own::decode(format, 2, bits_)); }

  Half& operator+=(float other) { return *this = *this + other; }
  Half& operator-=(float other) { return *this = *this - other; }
  Half& operator*=(float other) { return *this = *this * other; }
  Half& operator/=(float other) { return *this = *this / other; }

private:
  std::uint16_t bits_;
};

using float16 = Half<gbench_own::Format::float16>;
using bfloat16 = Half<gbench_own::Format::bfloat16>;

} // namespace gbench

namespace gbench_own {

// clang-format off
template <> struct Scalar<gbench::float16> : Number<Kind::float16, 2> {};
template <> struct Scalar<gbench::bfloat16> : Number<Kind::bfloat16, 2> {};
// clang-format on

} // namespace gbench_own
