#pragma once

#include <compare>
#include <optional>
#include <string>

namespace gbench::own {

/// A fraction, so that n / 3 * 3 is n. Only what no fraction of 126 bits can hold is rounded.
/// Arithmetic throws UsageError for a division by zero, and for an integer that overflows.
class Exact {
public:
  using Wide = __int128_t;

  explicit Exact(Wide numerator, Wide denominator = 1);
  /// The result is exact if the number is whole and below 2^53.
  static Exact rounded(double value);

  [[nodiscard]] double real() const { return real_; }
  [[nodiscard]] std::optional<Wide> integer() const;
  [[nodiscard]] std::string text() const;

  [[nodiscard]] Exact floor() const;
  [[nodiscard]] Exact power(const Exact& exponent) const;
  Exact operator-() const;
  Exact operator+(const Exact& other) const;
  Exact operator*(const Exact& other) const;
  Exact operator/(const Exact& other) const;
  std::partial_ordering operator<=>(const Exact& other) const;

private:
  Exact() = default;
  [[nodiscard]] bool is_exact() const { return denominator_ != 0; }
  /// Makes the number for a result that is too long for a fraction.
  [[nodiscard]] Exact inexact(const Exact& other, double result) const;

  Wide numerator_ = 0;
  /// This is zero if only `real_` is known.
  Wide denominator_ = 0;
  double real_ = 0;
};

} // namespace gbench::own
