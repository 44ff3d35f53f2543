#include "analyze/query/expression.hpp"

#include <compare>

namespace gbench::analyze {
namespace {

using Sort = Expression::Sort;

/// Text and numbers have no order, and nor has what is missing: only != holds for them.
std::partial_ordering order(const Scalar& left, const Scalar& right) {
  if (left.text && right.text) {
    return *left.text <=> *right.text;
  }
  return left.number <=> right.number;
}

Sort sort_of(const Series& series) {
  const bool numbers = series.holds<double>() || series.holds<std::int64_t>();
  if (series.holds<std::string>()) {
    return numbers || series.holds<bool>() ? Sort::mixed : Sort::text;
  }
  if (numbers) {
    return Sort::number;
  }
  return series.holds<bool>() ? Sort::condition : Sort::mixed;
}

} // namespace

Expression constant(Sort sort, double number, std::size_t offset) {
  return {sort, offset, [number](RowIndex) { return Scalar{number}; }};
}

Expression constant(std::string text, std::size_t offset) {
  return {Sort::text, offset, [text = std::move(text)](RowIndex) { return Scalar{.text = text}; }};
}

Expression column_expression(const Series& series, std::size_t offset) {
  const Sort sort = sort_of(series);
  if (sort == Sort::number || sort == Sort::condition || series.levels().empty()) {
    return {sort, offset, [&series](RowIndex row) { return Scalar{series.number(row)}; }};
  }
  return {sort, offset, [&series](RowIndex row) {
            const Value& level = series.levels()[series.code(row)];
            if (const auto* text = std::get_if<std::string>(&level)) {
              return Scalar{.text = *text};
            }
            // A CSV file cannot tell empty text from none.
            return is_set(level) ? Scalar{series.number(row)} : Scalar{.text = ""};
          }};
}

Expression condition(std::size_t offset, std::function<bool(RowIndex)> holds) {
  return {Sort::condition, offset,
          [holds = std::move(holds)](RowIndex row) { return Scalar{holds(row) ? 1.0 : 0.0}; }};
}

Arithmetic arithmetic_named(std::string_view symbol) {
  // // and % round down, as Python's do.
  static const std::map<std::string_view, Arithmetic> all{
      {"+", [](double a, double b) { return a + b; }},
      {"-", [](double a, double b) { return a - b; }},
      {"*", [](double a, double b) { return a * b; }},
      {"/", [](double a, double b) { return a / b; }},
      {"//", [](double a, double b) { return std::floor(a / b); }},
      {"%", [](double a, double b) { return a - (b * std::floor(a / b)); }},
      {"**", [](double a, double b) { return std::pow(a, b); }}};
  return all.contains(symbol) ? all.at(symbol) : nullptr;
}

Relation relation_named(std::string_view symbol) {
  static const std::map<std::string_view, Relation> all{
      {"==", [](const Scalar& a, const Scalar& b) { return std::is_eq(order(a, b)); }},
      {"!=", [](const Scalar& a, const Scalar& b) { return !std::is_eq(order(a, b)); }},
      {"<", [](const Scalar& a, const Scalar& b) { return std::is_lt(order(a, b)); }},
      {"<=", [](const Scalar& a, const Scalar& b) { return std::is_lteq(order(a, b)); }},
      {">", [](const Scalar& a, const Scalar& b) { return std::is_gt(order(a, b)); }},
      {">=", [](const Scalar& a, const Scalar& b) { return std::is_gteq(order(a, b)); }}};
  return all.contains(symbol) ? all.at(symbol) : nullptr;
}

} // namespace gbench::analyze
