#include "own_kernel/number.hpp"

#include "gbench/errors.hpp"

#include <fmt/format.h>

#include <cmath>

namespace gbench::own {
namespace {

using Wide = Exact::Wide;

/// The limit leaves room for the sum of two numbers.
constexpr Wide limit = Wide{1} << 125U;

Wide greatest_divisor(Wide one, Wide other) {
  while (other != 0) {
    one = std::exchange(other, one % other);
  }
  return one < 0 ? -one : one;
}

std::optional<Wide> product(Wide one, Wide other) {
  Wide result = 0;
  const bool overflows = __builtin_mul_overflow(one, other, &result);
  return overflows || result > limit || result < -limit ? std::nullopt : std::optional(result);
}

} // namespace

Exact::Exact(Wide numerator, Wide denominator) {
  if (denominator == 0) {
    throw UsageError("it divides by zero");
  }
  const Wide divisor = greatest_divisor(numerator, denominator) * (denominator < 0 ? -1 : 1);
  numerator_ = numerator / divisor;
  denominator_ = denominator / divisor;
  real_ = static_cast<double>(static_cast<long double>(numerator_) /
                              static_cast<long double>(denominator_));
}

Exact Exact::rounded(double value) {
  if (!std::isfinite(value)) {
    throw UsageError("it has no finite value");
  }
  if (value == std::floor(value) && std::abs(value) < 0x1p53) {
    return Exact(static_cast<Wide>(value));
  }
  Exact number;
  number.real_ = value;
  return number;
}

std::optional<Wide> Exact::integer() const {
  return denominator_ == 1 ? std::optional(numerator_) : std::nullopt;
}

std::string Exact::text() const {
  return denominator_ == 1 ? fmt::to_string(numerator_) : fmt::to_string(real_);
}

Exact Exact::inexact(const Exact& other, double result) const {
  if (integer() && other.integer()) {
    throw UsageError("it overflows");
  }
  return rounded(result);
}

Exact Exact::floor() const {
  return is_exact() ? Exact((numerator_ / denominator_) - (numerator_ % denominator_ < 0 ? 1 : 0))
                    : rounded(std::floor(real_));
}

Exact Exact::power(const Exact& exponent) const {
  const Wide count = exponent.integer().value_or(0);
  const double result = std::pow(real_, exponent.real_);
  if (count == 0 || count > 200 || count < -200 || (count < 0 && std::abs(result) < 0x1p-120)) {
    return std::abs(result) > 0x1p53 ? inexact(exponent, result) : rounded(result);
  }
  Exact raised(1);
  for (Wide step = 0; step < (count < 0 ? -count : count); ++step) {
    raised = raised * *this;
  }
  return count < 0 ? Exact(1) / raised : raised;
}

Exact Exact::operator-() const {
  return is_exact() ? Exact(-numerator_, denominator_) : rounded(-real_);
}

Exact Exact::operator+(const Exact& other) const {
  const auto left = product(numerator_, other.denominator_);
  const auto right = product(other.numerator_, denominator_);
  const auto below = product(denominator_, other.denominator_);
  return left && right && below && *below != 0 ? Exact(*left + *right, *below)
                                               : inexact(other, real_ + other.real_);
}

Exact Exact::operator*(const Exact& other) const {
  const auto above = product(numerator_, other.numerator_);
  const auto below = product(denominator_, other.denominator_);
  return above && below && *below != 0 ? Exact(*above, *below)
                                       : inexact(other, real_ * other.real_);
}

Exact Exact::operator/(const Exact& other) const {
  return other.is_exact() ? *this * Exact(other.denominator_, other.numerator_)
                          : rounded(real_ / other.real_);
}

std::partial_ordering Exact::operator<=>(const Exact& other) const {
  const auto left = product(numerator_, other.denominator_);
  const auto right = product(other.numerator_, denominator_);
  if (is_exact() && other.is_exact() && left && right) {
    return *left <=> *right;
  }
  return real_ <=> other.real_;
}

} // namespace gbench::own
