#include "analyze/query/filter.hpp"

#include "analyze/query/expression.hpp"
#include "analyze/query/pattern.hpp"
#include "analyze/query/tokens.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>

namespace gbench::analyze {
namespace {

using Sort = Expression::Sort;
using Expressions = std::vector<Expression>;
using TextTest = std::function<bool(const std::string&)>;

constexpr int max_depth = 200;

/// Parses Python's grammar, except that & and | bind as loosely as `and` and `or`. A run of
/// operators of one rank becomes one loop, so only nesting takes stack.
class Parser {
public:
  Parser(const std::string& filter, const Frame& frame) : tokens_(filter, frame), frame_(frame) {}

  Expression whole() {
    Expression result = either();
    if (tokens_.peek().sort != Token::Sort::end) {
      fail(tokens_.is_next("=") ? "write == to compare" : "an operator is missing here");
    }
    return as_condition(std::move(result));
  }

private:
  using Rule = Expression (Parser::*)();

  [[noreturn]] void fail(std::string_view problem) const {
    tokens_.fail(tokens_.peek().offset, problem);
  }

  Expression nested(Rule rule) {
    if (++depth_ > max_depth) {
      fail(fmt::format("it is nested more than {} deep", max_depth));
    }
    Expression result = (this->*rule)();
    --depth_;
    return result;
  }

  [[nodiscard]] Expression as_condition(Expression expression) const {
    if (expression.sort == Sort::number || expression.sort == Sort::text) {
      tokens_.fail(expression.offset, "this is a value, where a condition is needed; compare it");
    }
    return expression;
  }

  [[nodiscard]] Expression as_number(Expression expression) const {
    if (expression.sort == Sort::text) {
      tokens_.fail(expression.offset, "this is text, where a number is needed");
    }
    return expression;
  }

  [[nodiscard]] Expression negated(Expression operand, std::size_t offset) const {
    return condition(offset, [operand = as_condition(std::move(operand))](RowIndex row) {
      return !operand.holds_in(row);
    });
  }

  /// `decisive` is the value of one operand that settles the whole.
  Expression logical(std::string_view word, std::string_view symbol, Rule operand, bool decisive) {
    Expression first = (this->*operand)();
    if (!tokens_.is_next(word) && !tokens_.is_next(symbol)) {
      return first;
    }
    const std::size_t offset = first.offset;
    Expressions operands;
    operands.push_back(as_condition(std::move(first)));
    while (tokens_.accept(word) || tokens_.accept(symbol)) {
      operands.push_back(as_condition((this->*operand)()));
    }
    return condition(offset, [operands = std::move(operands), decisive](RowIndex row) {
      const auto decides = [&](const Expression& one) { return one.holds_in(row) == decisive; };
      return std::ranges::any_of(operands, decides) == decisive;
    });
  }

  Expression either() { return logical("or", "|", &Parser::both, true); }
  Expression both() { return logical("and", "&", &Parser::negation, false); }

  Expression negation() {
    const std::size_t offset = tokens_.peek().offset;
    return tokens_.accept("not") ? negated(nested(&Parser::negation), offset) : comparison();
  }

  Expression comparison() {
    Expression first = sum();
    const bool lists = tokens_.is_next("[", 1) && (tokens_.is_next("==") || tokens_.is_next("!="));
    if (lists || tokens_.is_next("in") || (tokens_.is_next("not") && tokens_.is_next("in", 1))) {
      const bool excludes = tokens_.accept("not") || tokens_.is_next("!=");
      tokens_.take();
      const std::size_t offset = first.offset;
      Expression member = membership(std::move(first));
      return excludes ? negated(std::move(member), offset) : std::move(member);
    }
    std::vector<std::pair<Relation, Expression>> steps;
    while (tokens_.peek().sort == Token::Sort::symbol &&
           relation_named(tokens_.peek().text) != nullptr) {
      const Token& symbol = tokens_.take();
      Expression right = sum();
      const Sort left = steps.empty() ? first.sort : steps.back().second.sort;
      if (left != Sort::mixed && right.sort != Sort::mixed &&
          (left == Sort::text) != (right.sort == Sort::text)) {
        tokens_.fail(symbol.offset, "this compares text with a number; only text takes quotes");
      }
      steps.emplace_back(relation_named(symbol.text), std::move(right));
    }
    return steps.empty() ? std::move(first) : chained(std::move(first), std::move(steps));
  }

  static Expression chained(Expression first, std::vector<std::pair<Relation, Expression>> steps) {
    const std::size_t offset = first.offset;
    return condition(offset, [first = std::move(first), steps = std::move(steps)](RowIndex row) {
      Scalar left = first.value(row);
      return std::ranges::all_of(steps, [&](const auto& step) {
        const Scalar right = step.second.value(row);
        return step.first(std::exchange(left, right), right);
      });
    });
  }

  Expression membership(Expression subject) {
    const std::string_view closing = tokens_.is_next("(") ? ")" : "]";
    tokens_.expect(closing == ")" ? "(" : "[");
    Expressions items;
    while (!tokens_.accept(closing)) {
      items.push_back(nested(&Parser::sum));
      if (!tokens_.accept(",")) {
        tokens_.expect(closing);
        break;
      }
    }
    const std::size_t offset = subject.offset;
    return condition(offset, [subject = std::move(subject), items = std::move(items),
                              equal = relation_named("==")](RowIndex row) {
      const Scalar value = subject.value(row);
      return std::ranges::any_of(
          items, [&](const Expression& item) { return equal(value, item.value(row)); });
    });
  }

  Expression arithmetic(const Names& symbols, Rule left, Rule right) {
    Expression first = (this->*left)();
    std::vector<std::pair<Arithmetic, Expression>> steps;
    while (std::ranges::any_of(symbols, [&](const auto& one) { return tokens_.is_next(one); })) {
      const Arithmetic operation = arithmetic_named(tokens_.take().text);
      steps.emplace_back(operation, as_number((this->*right)()));
    }
    if (steps.empty()) {
      return first;
    }
    const std::size_t offset = first.offset;
    return {Sort::number, offset,
            [first = as_number(std::move(first)), steps = std::move(steps)](RowIndex row) {
              double result = first.value(row).number;
              for (const auto& [operation, operand] : steps) {
                result = operation(result, operand.value(row).number);
              }
              return Scalar{result};
            }};
  }

  Expression sum() { return arithmetic({"+", "-"}, &Parser::product, &Parser::product); }
  Expression product() { return arithmetic({"*", "/", "//", "%"}, &Parser::unary, &Parser::unary); }
  Expression power() { return arithmetic({"**"}, &Parser::primary, &Parser::inner_unary); }
  Expression inner_unary() { return nested(&Parser::unary); }

  Expression unary() {
    const std::size_t offset = tokens_.peek().offset;
    if (tokens_.accept("~")) {
      return negated(inner_unary(), offset);
    }
    if (!tokens_.is_next("-") && !tokens_.is_next("+")) {
      return power();
    }
    const double sign = tokens_.take().text == "-" ? -1 : 1;
    return {Sort::number, offset, [sign, operand = as_number(inner_unary())](RowIndex row) {
              return Scalar{sign * operand.value(row).number};
            }};
  }

  Expression primary() {
    if (tokens_.accept("(")) {
      Expression inner = nested(&Parser::either);
      tokens_.expect(")");
      return inner;
    }
    const Token& token = tokens_.take();
    const std::string word = token.sort == Token::Sort::word ? lower(token.text) : "";
    if (token.sort == Token::Sort::symbol || token.sort == Token::Sort::end || word == "and" ||
        word == "or" || word == "not" || word == "in") {
      tokens_.fail(token.offset, "a column or a value is missing here");
    }
    if (token.sort == Token::Sort::text) {
      return constant(token.text, token.offset);
    }
    if (token.sort == Token::Sort::number || word == "inf") {
      return constant(Sort::number, word == "inf" ? HUGE_VAL : token.number, token.offset);
    }
    if (word == "true" || word == "false") {
      return constant(Sort::condition, word == "true" ? 1 : 0, token.offset);
    }
    if (!word.empty() && tokens_.is_next("(")) {
      return absolute(token);
    }
    const Series& series = column_named(token);
    return tokens_.accept(".") ? method(series, token.offset)
                               : column_expression(series, token.offset);
  }

  Expression absolute(const Token& function) {
    if (function.text != "abs") {
      tokens_.fail(function.offset, "the only function is abs");
    }
    return {Sort::number, function.offset, [operand = as_number(primary())](RowIndex row) {
              return Scalar{std::abs(operand.value(row).number)};
            }};
  }

  [[nodiscard]] const Series& column_named(const Token& token) const {
    try {
      const bool is_index = token.text == "index" && frame_.find_in_any_case(token.text) == nullptr;
      return frame_.require(is_index ? column::row : token.text);
    } catch (const UsageError& error) {
      const bool is_value = std::ranges::any_of(frame_.columns, [&](const Series& series) {
        return std::ranges::count(series.levels(), Value{token.text}) > 0;
      });
      tokens_.fail(token.offset,
                   is_value ? fmt::format("text takes quotes: \"{}\"", token.text) : error.what());
    }
  }

  Expression method(const Series& series, std::size_t offset) {
    if (tokens_.accept("str")) {
      tokens_.expect(".");
      return text_method(series, offset);
    }
    if (tokens_.accept("isin")) {
      tokens_.expect("(");
      Expression member = membership(column_expression(series, offset));
      tokens_.expect(")");
      return member;
    }
    const bool wants_value = tokens_.accept("notna") || tokens_.accept("notnull");
    if (!wants_value && !tokens_.accept("isna") && !tokens_.accept("isnull")) {
      fail("a column has .str, .isin(), .isna() and .notna()");
    }
    tokens_.expect("(");
    tokens_.expect(")");
    return condition(offset, [=, &series](RowIndex row) { return series.has(row) == wants_value; });
  }

  /// Tests each distinct text once.
  Expression text_method(const Series& series, std::size_t offset) {
    if (!series.holds<std::string>() && column_expression(series, offset).sort != Sort::mixed) {
      tokens_.fail(offset, "this column holds no text");
    }
    const TextTest test = text_test();
    std::vector<bool> passes;
    for (const Value& level : series.levels()) {
      passes.push_back(test(to_text(level)));
    }
    return condition(offset, [passes, &series](RowIndex row) { return passes[series.code(row)]; });
  }

  TextTest text_test() {
    if (!tokens_.is_next("startswith") && !tokens_.is_next("endswith") &&
        !tokens_.is_next("contains")) {
      fail(".str has startswith, endswith and contains");
    }
    const std::string name = tokens_.take().text;
    tokens_.expect("(");
    if (tokens_.peek().sort != Token::Sort::text) {
      fail("text in quotes is missing here");
    }
    const Token& part = tokens_.take();
    TextTest test = [name, part = part.text](const std::string& text) {
      return name == "startswith" ? text.starts_with(part) : text.ends_with(part);
    };
    test = name == "contains" ? containment(part) : test;
    tokens_.expect(")");
    return test;
  }

  TextTest containment(const Token& part) {
    std::map<std::string, bool> keywords{{"case", true}, {"regex", true}};
    while (tokens_.accept(",")) {
      if (!keywords.contains(tokens_.peek().text) || !tokens_.is_next("=", 1) ||
          !(tokens_.is_next("True", 2) || tokens_.is_next("False", 2))) {
        fail("contains takes case=False and regex=False");
      }
      bool& keyword = keywords[tokens_.take().text];
      tokens_.take();
      keyword = tokens_.take().text == "True";
    }
    const bool exact = keywords["case"];
    if (!keywords["regex"]) {
      return [exact, part = part.text](const std::string& text) {
        return exact ? contains(text, part) : contains(lower(text), lower(part));
      };
    }
    try {
      return [pattern = Pattern(part.text, !exact)](const std::string& text) {
        return pattern.occurs_in(text);
      };
    } catch (const UsageError& error) {
      tokens_.fail(part.offset, error.what());
    }
  }

  Tokens tokens_;
  const Frame& frame_;
  int depth_ = 0;
};

} // namespace

Rows matching_rows(const Frame& frame, const std::string& filter) {
  Rows rows = frame.all_rows();
  if (!trim(filter).empty()) {
    const Expression wanted = Parser(filter, frame).whole();
    std::erase_if(rows, [&](RowIndex row) { return !wanted.holds_in(row); });
  }
  return rows;
}

} // namespace gbench::analyze
