#include "own_kernel/option_line.hpp"

#include "base/text.hpp"
#include "sweep/scalar.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace gbench::own {
namespace {

bool starts_like_number(std::string_view text) {
  const std::size_t digit = text.find_first_not_of("+-. \t");
  return digit != std::string_view::npos &&
         std::isdigit(static_cast<unsigned char>(text[digit])) != 0;
}

/// Whether the text is a literal such as 0x10, 1.5f or 8u, which only the compiler needs to
/// understand.
bool is_cpp_literal(std::string_view text) {
  const std::string word = lower(trim(text));
  return word.find_first_of(" :*-", 1) == std::string::npos &&
         (word.starts_with("0x") || word.find_last_of("ful") == word.size() - 1);
}

/// Returns the narrowest type that holds all of the values. Throws UsageError for a bad number.
Type type_of(const DeclaredOption& option, const std::string& text) {
  const Parameter trial{.name = option.name(), .type = Type::number};
  const RangeText range_text = read_range_text(trial, text);
  const Names items = split(range_text.body, ',');
  if (std::ranges::none_of(items, starts_like_number) ||
      (option.is_macro && std::ranges::any_of(items, [](const std::string& item) {
         return !trim(item).empty() && (!starts_like_number(item) || is_cpp_literal(item));
       }))) {
    return Type::text;
  }
  const Range range(trial, range_text);
  for (std::uint64_t index = 0; index < range.size(); ++index) {
    if (std::holds_alternative<double>(range.at(index))) {
      return Type::real;
    }
  }
  // 2.0 must stay a real number in the code, but 1.5M is a count.
  const auto is_decimal = [](const std::string& item) {
    return contains(item, ".") && item.find_first_not_of("+-.0123456789 ") == std::string::npos;
  };
  return std::ranges::any_of(items, is_decimal) ? Type::real : Type::integer;
}

bool is_one_number(const std::string& text) {
  try {
    parse_real(text);
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

/// Whether the value is computed, as `2 * n` is, and not typed out as on a command line.
bool is_formula(const DeclaredOption& option, const std::string& text, const KernelFile& file) {
  if (text.starts_with('[') || is_one_number(text) ||
      (option.is_macro && is_cpp_literal(text) && starts_like_number(text))) {
    return false;
  }
  const std::size_t mark = text.find_first_of("-:,", 1);
  if (mark != std::string::npos && is_one_number(text.substr(0, mark)) &&
      (text[mark] != '-' ||
       (text[mark - 1] != ' ' && !contains(text, "^") && starts_like_number(text.substr(mark))) ||
       contains(text, ":"))) {
    option.where.fail("a range stands in brackets, as in [{}]", printable(text));
  }
  const LineReader line(option.where, text);
  return starts_like_number(text) || file.option(line.next_word()) != nullptr ||
         text.find_first_of(option.is_macro ? "(" : "(+-*/") != std::string::npos;
}

void read_formula(DeclaredOption& option, LineReader& line, const KernelFile& file) {
  Names earlier;
  std::ranges::transform(file.options, std::back_inserter(earlier), &DeclaredOption::name);
  const Expression formula(line, earlier);
  if (option.is_tuning() || !file.tunings_in(formula).empty()) {
    option.where.fail("{}; compute it in the code, with a #define",
                      option.is_tuning()
                          ? "a `tune` line takes a range of numbers or words, and no formula"
                          : "a problem's option cannot depend on a `tune` name");
  }
  option.formula = formula;
  option.parameter->type = Type::number;
  option.parameter->when_unset = formula.text();
}

/// Returns the line's comment if it has one, and otherwise a text that names the line.
std::string help_of(const std::string& keyword, const LineReader& line) {
  const std::size_t mark = line.rest().find('#');
  return mark == std::string_view::npos
             ? fmt::format("The `{}` of line {}", keyword, line.where().line)
             : printable(trim(line.rest().substr(mark + 1)));
}

} // namespace

DeclaredOption read_option(const std::string& keyword, LineReader& line, const KernelFile& file) {
  const bool is_tuning = keyword == "tune";
  DeclaredOption option{.where = line.where(),
                        .parameter = std::make_shared<Parameter>(
                            Parameter{.name = line.word("the option's name"),
                                      .role = is_tuning ? Role::tuning : Role::problem,
                                      .help = help_of(keyword, line),
                                      .minimum = -HUGE_VAL}),
                        .is_macro = keyword != "problem"};
  line.expect("=");
  if (line.is_at_end()) {
    line.miss("a value");
  }
  const std::string_view rest = line.rest();
  const std::string text(
      trim(rest.substr(0, std::min({rest.find('#'), rest.find(';'),
                                    rest.find(" // ", rest.starts_with('[') ? 0 : rest.size())}))));
  if (is_formula(option, text, file)) {
    read_formula(option, line, file);
    return option;
  }
  line.take(text.size());
  Parameter& parameter = *option.parameter;
  if (is_tuning) {
    parameter.tries = {text};
    parameter.when_unset = "the first valid one of " + text;
  } else {
    parameter.fallback = text;
  }
  try {
    parameter.type = type_of(option, text);
    const Range values = declared_values(parameter);
    for (std::uint64_t index = 0; parameter.type == Type::text && index < values.size(); ++index) {
      if (to_text(values.at(index)).empty()) {
        throw UsageError("the range has an empty value");
      }
    }
  } catch (const UsageError& error) {
    option.where.fail("{}: {}", option.name(), error.what());
  }
  return option;
}

Range declared_values(const Parameter& parameter) {
  return {parameter, read_range_text(parameter, parameter.tries.empty() ? parameter.fallback
                                                                        : parameter.tries.front())};
}

} // namespace gbench::own
