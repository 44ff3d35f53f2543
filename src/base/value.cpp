#include "gbench/value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

namespace gbench {
namespace {

struct Speller {
  std::string operator()(Unset /*unset*/) const { return ""; }
  std::string operator()(bool value) const { return value ? "True" : "False"; }
  std::string operator()(std::int64_t value) const { return fmt::to_string(value); }
  std::string operator()(double value) const { return fmt::to_string(value); }
  std::string operator()(const std::string& value) const { return value; }
  std::string operator()(ByteCount value) const { return fmt::format("{}B", value.bytes); }
  std::string operator()(const Tuple& value) const {
    return fmt::format("{}", fmt::join(value, " "));
  }
  std::string operator()(const Names& value) const {
    return fmt::format("[{}]", fmt::join(value, ","));
  }
};

} // namespace

std::string to_text(const Value& value) {
  return std::visit(Speller{}, value);
}

double to_number(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return static_cast<double>(*integer);
  }
  const auto* real = std::get_if<double>(&value);
  return real != nullptr ? *real : std::numeric_limits<double>::quiet_NaN();
}

} // namespace gbench
