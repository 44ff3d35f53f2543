#include "analyze/query/pattern.hpp"

#include "gbench/errors.hpp"

#include <regex>

namespace gbench::analyze {
namespace {

/// std::regex recurses once for each character, so its input is kept within the stack.
std::string within(std::string text, std::size_t limit, std::string_view what) {
  if (text.size() > limit) {
    throw UsageError("{} of {} characters is over the limit of {}", what, text.size(), limit);
  }
  return text;
}

std::string searchable(const std::string& text) {
  return within(text, 4000, "for a regular expression, a text");
}

/// libstdc++'s breadth-first matcher never takes exponential time, but has no back-references.
std::regex compile(const std::string& expression, bool ignore_case) {
  const auto syntax = std::regex::ECMAScript | std::regex_constants::__polynomial;
  // It lets the number of a repetition or a group overflow.
  static const std::regex long_number(R"((\{(\d*,)?|\\)\d{10})");
  if (std::regex_search(within(expression, 500, "a regular expression"), long_number)) {
    throw UsageError("'{}' has a count that is too large", expression);
  }
  try {
    return std::regex(expression, ignore_case ? syntax | std::regex::icase : syntax);
  } catch (const std::regex_error& error) {
    throw UsageError("'{}' is no regular expression that gbench reads: {}", expression,
                     error.what());
  }
}

} // namespace

struct Pattern::Compiled {
  std::regex regex;
};

Pattern::Pattern(const std::string& expression, bool ignore_case)
    : compiled_(std::make_shared<Compiled>(Compiled{compile(expression, ignore_case)})) {}

bool Pattern::occurs_in(const std::string& text) const {
  return std::regex_search(searchable(text), compiled_->regex);
}

std::string Pattern::replace(const std::string& text, const std::string& replacement) const {
  static const std::regex dollar(R"(\$)");
  static const std::regex group(R"(\\(?:g<(\d)>|(\d)))");
  const std::string literal = std::regex_replace(searchable(replacement), dollar, "$$$$");
  return std::regex_replace(searchable(text), compiled_->regex,
                            std::regex_replace(literal, group, "$$0$1$2"));
}

} // namespace gbench::analyze
