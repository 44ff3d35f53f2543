#include "sweep/range.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "sweep/scalar.hpp"

#include <algorithm>
#include <cctype>

namespace gbench {
namespace {

bool is_identifier(std::string_view word) {
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  return !word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) == 0 &&
         std::ranges::all_of(word, allowed);
}

} // namespace

RangeText read_range_text(const Parameter& parameter, std::string_view word) {
  std::string_view body = trim(word);
  // The brackets of a name list hold one value, not a range.
  if (parameter.type == Type::name_list || !body.starts_with('[')) {
    return {.bracketed = false, .name = "", .body = std::string(word)};
  }
  if (!body.ends_with(']')) {
    throw UsageError("the range has no closing ]; put it in quotes if it holds a space");
  }
  body = trim(body.substr(1, body.size() - 2));
  const std::size_t equals = body.find('=');
  const std::string_view name = trim(body.substr(0, equals));
  if (equals != std::string_view::npos && is_identifier(name)) {
    return {true, std::string(name), std::string(trim(body.substr(equals + 1)))};
  }
  return {.bracketed = true, .name = "", .body = std::string(body)};
}

Range::Range(const Parameter& parameter, const RangeText& text) {
  if (!text.bracketed) {
    items_.push_back(
        {1, [value = parse_scalar(parameter, text.body)](std::uint64_t) { return value; }});
    size_ = 1;
    return;
  }
  if (text.body.empty()) {
    throw UsageError("the range is empty");
  }
  for (const std::string& item : split(text.body, ',')) {
    items_.push_back(parse_progression(parameter, item));
    size_ += items_.back().count;
    if (size_ > max_points) {
      throw UsageError("it has more than 1,000,000 values, the most that a sweep may have");
    }
  }
}

Value Range::at(std::uint64_t index) const {
  auto item = items_.begin();
  for (; index >= item->count; ++item) {
    index -= item->count;
  }
  return item->at(index);
}

} // namespace gbench
