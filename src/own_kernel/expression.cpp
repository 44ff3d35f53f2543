#include "own_kernel/expression.hpp"

#include "base/text.hpp"
#include "own_kernel/array_file.hpp"
#include "own_kernel/element_type.hpp"
#include "own_kernel/operators.hpp"
#include "own_kernel/source_lines.hpp"
#include "sweep/scalar.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace gbench::own {

struct Expression::Node {
  /// An operator or a function. It is empty for a name or a constant.
  std::string operation{};
  std::vector<std::shared_ptr<const Node>> operands{};
  std::string name{};
  Scalar constant{};
};

namespace {

using Node = Expression::Node;
using Tree = std::shared_ptr<const Node>;

Tree tree(Node node) {
  return std::make_shared<const Node>(std::move(node));
}

/// A decimal is the fraction that it spells, so that 0.1 * 30 is whole.
Exact literal(std::string text) {
  std::erase(text, '_');
  const bool is_hexadecimal = lower(text).starts_with("0x");
  const char* end = text.data() + text.size();
  std::uint64_t whole = 0;
  if (const auto read = std::from_chars(text.data() + (is_hexadecimal ? 2 : 0), end, whole,
                                        is_hexadecimal ? 16 : 10);
      read.ec == std::errc{} && read.ptr == end) {
    return Exact(whole);
  }
  double real = 0;
  const auto read = std::from_chars(text.data(), end, real);
  if (read.ec != std::errc{} || (read.ptr != end && lower(read.ptr) != "f")) {
    const Value count = parse_integer(text, true);
    const auto* size = std::get_if<ByteCount>(&count);
    return Exact(size != nullptr ? size->bytes : std::get<std::int64_t>(count));
  }
  const Names parts = split(fmt::format("{:.14e}", real), 'e');
  std::string digits = parts[0];
  std::erase(digits, '.');
  const int exponent = std::stoi(parts[1]) - 14;
  if (std::abs(exponent) > 22 || parse_real(join(parts, "e")) != real) {
    return Exact::rounded(real);
  }
  return Exact(std::stoll(digits)) * Exact(10).power(Exact(exponent));
}

/// Python's grammar. C's spellings of the logical operators are taken too, and ^ is a power.
class ExpressionParser {
public:
  ExpressionParser(LineReader& line, const Names& known, std::set<std::string>& used)
      : line_(line), known_(known), used_(used) {}

  Tree either() { return chain({"or", "||", "|"}, &ExpressionParser::both); }

private:
  using Rule = Tree (ExpressionParser::*)();

  Tree nested(Rule rule) {
    if (++depth_ > 50) {
      line_.where().fail("the expression is nested more than 50 deep");
    }
    Tree result = (this->*rule)();
    --depth_;
    return result;
  }

  std::string accept_any(const Names& symbols) {
    const auto found =
        std::ranges::find_if(symbols, [&](const auto& one) { return line_.is_next(one); });
    return found == symbols.end() ? "" : lower(line_.take(found->size()));
  }

  Tree chain(const Names& symbols, Rule operand) {
    Tree left = (this->*operand)();
    for (std::string symbol; !(symbol = accept_any(symbols)).empty();) {
      is_after_slashes_ = symbol == "//";
      left =
          tree({is_in_identifier(symbols[0][0]) ? symbols[0] : symbol, {left, (this->*operand)()}});
      is_after_slashes_ = false;
    }
    return left;
  }

  Tree both() { return chain({"and", "&&", "&"}, &ExpressionParser::negation); }

  Tree negation() {
    const bool is_negated = !is_known(line_.next_word()) && line_.accept("not");
    return is_negated ? tree({"not", {nested(&ExpressionParser::negation)}}) : comparison();
  }

  Tree comparison() {
    Tree left = shift();
    if (line_.is_next("in") || line_.is_next("not")) {
      const bool is_negated = line_.accept("not");
      line_.expect("in");
      Node member{"in", list()};
      member.operands.insert(member.operands.begin(), left);
      return is_negated ? tree({"not", {tree(member)}}) : tree(member);
    }
    Tree all;
    for (std::string symbol; !(symbol = accept_any({"==", "!=", "<=", ">=", "<", ">"})).empty();) {
      const Tree right = shift();
      const Tree step = tree({symbol, {std::exchange(left, right), right}});
      all = all ? tree({"and", {all, step}}) : step;
    }
    return all ? all : left;
  }

  std::vector<Tree> list() {
    const std::string_view closing = line_.is_next("[") ? "]" : ")";
    line_.expect(closing == "]" ? "[" : "(");
    std::vector<Tree> items;
    do {
      items.push_back(nested(&ExpressionParser::either));
    } while (line_.accept(",") && !line_.is_next(closing));
    line_.expect(closing);
    return items;
  }

  Tree shift() { return chain({"<<", ">>"}, &ExpressionParser::sum); }
  Tree sum() { return chain({"+", "-"}, &ExpressionParser::product); }
  Tree product() { return chain({"*", "//", "/", "%"}, &ExpressionParser::unary); }

  Tree unary() {
    if (const std::string sign = accept_any({"-", "+", "!", "~"}); !sign.empty()) {
      const Tree operand = nested(&ExpressionParser::unary);
      return contains("+-", sign) ? tree({sign, {tree({.constant = Exact(0)}), operand}})
                                  : tree({"not", {operand}});
    }
    const Tree base = primary();
    return accept_any({"**", "^"}).empty() ? base
                                           : tree({"**", {base, nested(&ExpressionParser::unary)}});
  }

  Tree primary() {
    if (line_.accept("(")) {
      Tree inner = nested(&ExpressionParser::either);
      line_.expect(")");
      return inner;
    }
    if (line_.is_at_quote()) {
      return tree({.constant = line_.quoted("text")});
    }
    const std::string_view rest = line_.rest();
    if (!rest.empty() &&
        (std::isdigit(static_cast<unsigned char>(rest[0])) != 0 || rest[0] == '.')) {
      return number();
    }
    const std::string word = line_.word("a number or a name");
    return line_.is_next("(") ? call(word) : name(word);
  }

  Tree number() {
    const std::string_view rest = line_.rest();
    std::size_t end = 1;
    while (end < rest.size() &&
           (is_in_identifier(rest[end]) || rest[end] == '.' ||
            (contains("+-", rest.substr(end, 1)) && contains("eE", rest.substr(end - 1, 1))))) {
      ++end;
    }
    try {
      return tree({.constant = literal(line_.take(end))});
    } catch (const UsageError& error) {
      line_.where().fail("{}", error.what());
    }
  }

  /// Parses size(), which gives the elements of a .npy file, or one of its extents.
  Tree size_of_file() {
    line_.expect("(");
    const Tuple shape = shape_of_array_file(line_.where(), line_.quoted("a .npy file in quotes"));
    Exact size(1);
    for (const std::int64_t extent : shape) {
      size = size * Exact(extent);
    }
    if (line_.accept(",")) {
      const std::string digit = line_.take(1);
      const std::size_t axis = std::string_view("0123456789").find(digit);
      if (digit.empty() || axis >= shape.size()) {
        line_.where().fail("the file has {} dimensions, which count from 0", shape.size());
      }
      size = Exact(shape[axis]);
    }
    line_.expect(")");
    return tree({.constant = size});
  }

  Tree call(const std::string& word) {
    if (lower(word) == "size") {
      return size_of_file();
    }
    const Node node{lower(word), list()};
    if (const std::string fault = check_call(node.operation, node.operands.size());
        !fault.empty()) {
      line_.where().fail("{}", fault);
    }
    return tree(node);
  }

  [[nodiscard]] bool is_known(std::string_view word) const {
    return std::ranges::count(known_, word) > 0;
  }

  Tree name(const std::string& word) {
    if (is_known(word)) {
      used_.insert(word);
      return tree({.name = word});
    }
    const Scalar constant = scalar_of(word);
    if (std::holds_alternative<bool>(constant) || find_type(word) != nullptr) {
      return tree({.constant = constant});
    }
    const std::string guess = nearest(word, known_);
    const std::string advice = guess.empty() ? "declare it in a `problem`, `tune` or `define` line"
                                             : fmt::format("did you mean {}?", guess);
    line_.where().fail("{} is not known here; {}", word,
                       is_after_slashes_ ? "// divides, and a comment on such a line starts with #"
                                         : advice);
  }

  LineReader& line_;
  const Names& known_;
  std::set<std::string>& used_;
  int depth_ = 0;
  bool is_after_slashes_ = false;
};

Scalar evaluate(const Node& node, const Scope& scope, std::map<const Node*, Scalar>& known) {
  if (node.operation.empty()) {
    return node.name.empty() ? node.constant : scope(node.name);
  }
  // The middle of a < b < c is shared, and nesting that must not take exponential time.
  if (const auto found = known.find(&node); found != known.end()) {
    return found->second;
  }
  std::vector<Scalar> operands;
  for (const Tree& operand : node.operands) {
    operands.push_back(evaluate(*operand, scope, known));
    if ((node.operation == "and" || node.operation == "or") &&
        as_condition(operands.back()) == (node.operation == "or")) {
      break;
    }
  }
  return known[&node] = apply_operator(node.operation, operands);
}

} // namespace

Scalar scalar_of(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return Exact(*integer);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    const Exact size = literal(to_text(std::abs(*real)));
    return *real < 0 ? -size : size;
  }
  const std::string text = to_text(value);
  return lower(text) == "true" || lower(text) == "false" ? Scalar(lower(text) == "true") : text;
}

Expression::Expression(LineReader& line, const Names& names) : where_(line.where()) {
  const std::string_view start = line.rest();
  root_ = ExpressionParser(line, names, names_).either();
  text_ = printable(trim(start.substr(0, start.size() - line.rest().size())));
}

Scalar Expression::value(const Scope& scope) const {
  try {
    std::map<const Node*, Scalar> known;
    return evaluate(*root_, scope, known);
  } catch (const InvalidPoint&) {
    throw; // it comes from another line, and names that
  } catch (const UsageError& error) {
    where_.fail("`{}`{}: {}", text_, describe_values(scope), error.what());
  }
}

bool Expression::holds(const Scope& scope) const {
  const Scalar result = value(scope);
  if (!std::holds_alternative<bool>(result)) {
    where_.fail("`{}` is a value, where a condition is needed; compare it, as with ==", text_);
  }
  return std::get<bool>(result);
}

Exact Expression::number(const Scope& scope) const {
  const Scalar result = value(scope);
  if (std::holds_alternative<std::string>(result)) {
    where_.fail("`{}` is text, where a number is needed", text_);
  }
  return as_number(result);
}

Exact::Wide Expression::integer(const Scope& scope, Exact::Wide least, Exact::Wide most,
                                std::string_view what) const {
  const Exact result = number(scope);
  const std::optional<Exact::Wide> whole = result.integer();
  if (whole && *whole >= least && *whole <= most) {
    return *whole;
  }
  const bool is_inside = result >= Exact(least) && result <= Exact(most);
  where_.fail("{} is {}{}, and must be {}", what, result.text(), describe_values(scope),
              is_inside ? fmt::format("whole; / does not round, so write // or ceil({})", text_)
                        : fmt::format("from {} to {}", least, most));
}

std::string Expression::describe_values(const Scope& scope) const {
  Names parts;
  for (const std::string& name : names_) {
    parts.push_back(fmt::format("{} = {}", name, text_of(scope(name))));
  }
  return parts.empty() ? "" : " for " + join(parts, ", ");
}

} // namespace gbench::own
