#pragma once

// The expressions of a kernel file. They are written like filters, but are exact on integers.

#include "gbench/value.hpp"
#include "own_kernel/line_reader.hpp"
#include "own_kernel/number.hpp"

#include <functional>
#include <memory>
#include <set>

namespace gbench::own {

using Scalar = std::variant<bool, Exact, std::string>;

/// Gives the value of a name.
using Scope = std::function<Scalar(const std::string&)>;

/// Converts an option's value for use in an expression.
Scalar scalar_of(const Value& value);

class Expression {
public:
  /// Reads as far as the text continues the expression. It may use the `names`.
  Expression(LineReader& line, const Names& names);

  [[nodiscard]] const std::set<std::string>& names() const { return names_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const Location& where() const { return where_; }

  /// All of these throw InvalidPoint, with the line.
  [[nodiscard]] Scalar value(const Scope& scope) const;
  [[nodiscard]] bool holds(const Scope& scope) const;
  [[nodiscard]] Exact number(const Scope& scope) const;
  /// `what` names it in the error, as in "the grid".
  [[nodiscard]] Exact::Wide integer(const Scope& scope, Exact::Wide least, Exact::Wide most,
                                    std::string_view what) const;
  /// Lists the values of its names for a message, as in " for n = 5 and BLOCK = 2".
  [[nodiscard]] std::string describe_values(const Scope& scope) const;

  struct Node;

private:
  Location where_;
  std::string text_;
  std::set<std::string> names_;
  std::shared_ptr<const Node> root_;
};

} // namespace gbench::own
