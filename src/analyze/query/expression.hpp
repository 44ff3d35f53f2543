#pragma once

// This file defines what a filter's operators mean. filter.cpp has the grammar.

#include "analyze/frame.hpp"

#include <cmath>
#include <functional>
#include <optional>

namespace gbench::analyze {

/// A scalar is text or a number. True is 1, and a missing value is NaN.
struct Scalar {
  double number = NAN;
  std::optional<std::string_view> text{};
};

struct Expression {
  enum class Sort : std::uint8_t {
    condition,
    number,
    text,
    mixed ///< a column with both numbers and text, or with no value at all
  };
  Sort sort;
  /// The expression starts at this offset in the filter.
  std::size_t offset;
  std::function<Scalar(RowIndex)> value;

  [[nodiscard]] bool holds_in(RowIndex row) const { return value(row).number == 1; }
};

Expression constant(Expression::Sort sort, double number, std::size_t offset);
Expression constant(std::string text, std::size_t offset);
Expression column_expression(const Series& series, std::size_t offset);
Expression condition(std::size_t offset, std::function<bool(RowIndex)> holds);

using Arithmetic = double (*)(double, double);
using Relation = bool (*)(const Scalar&, const Scalar&);

/// Both give null for any other symbol.
Arithmetic arithmetic_named(std::string_view symbol);
Relation relation_named(std::string_view symbol);

} // namespace gbench::analyze
