#include "sweep/progression.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "sweep/scalar.hpp"

#include <cmath>
#include <optional>

namespace gbench {
namespace {

using Wide = long double;

struct Spelling {
  std::string first;
  std::string last;
  char operation = '+';
  std::string step = "1";
};

/// Finds the minus between two numbers, as opposed to a sign: `-5--1`, `1e-3-1`, `2^-3-1`.
std::size_t find_dash(std::string_view text) {
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '-' && !contains("eE^", text.substr(i - 1, 1))) {
      return i;
    }
  }
  return std::string_view::npos;
}

std::optional<Spelling> read_spelling(std::string_view text) {
  Names parts = split(trim(text), ':');
  if (const std::size_t dash = find_dash(parts[0]); dash != std::string_view::npos) {
    parts.insert(parts.begin() + 1, parts[0].substr(dash + 1));
    parts[0].resize(dash);
  }
  if (parts.size() == 1) {
    return std::nullopt;
  }
  if (parts.size() > 3) {
    throw UsageError("'{}' has too many parts; write FIRST-LAST:STEP or FIRST:LAST:STEP", text);
  }
  Spelling spelling{.first = parts[0], .last = parts[1]};
  if (parts.size() == 3) {
    spelling.step = trim(parts[2]);
    if (!spelling.step.empty() && contains("+-*/", spelling.step.substr(0, 1))) {
      spelling.operation = spelling.step[0];
      spelling.step.erase(0, 1);
    }
  }
  return spelling;
}

bool is_real(const Parameter& parameter, const Spelling& spelling) {
  const auto real = [&](const std::string& text) {
    return std::holds_alternative<double>(parse_scalar(parameter, text));
  };
  return parameter.type != Type::integer &&
         (real(spelling.first) || real(spelling.last) || real(spelling.step));
}

/// The numbers of one progression, which are all real, all integers or all byte counts.
class Numbers {
public:
  Numbers(const Parameter& parameter, const Spelling& spelling)
      : parameter_(&parameter), real_(is_real(parameter, spelling)),
        bytes_(std::holds_alternative<ByteCount>(parse_scalar(parameter, spelling.first))) {}

  [[nodiscard]] Wide parse(const std::string& text) const {
    const Value value = parse_scalar(*parameter_, text);
    if (std::holds_alternative<ByteCount>(value) != bytes_) {
      throw UsageError("it mixes bytes and elements; give both ends and an added step one unit");
    }
    if (const auto* real = std::get_if<double>(&value)) {
      return *real;
    }
    return static_cast<Wide>(bytes_ ? std::get<ByteCount>(value).bytes
                                    : std::get<std::int64_t>(value));
  }

  [[nodiscard]] Value make(Wide number) const {
    if (real_) {
      // Dropping the last digits makes 0.1 + 2 × 0.1 the 0.3 that the user meant.
      return parse_scalar(*parameter_, fmt::format("{:.14g}", static_cast<double>(number)));
    }
    const auto whole = static_cast<std::int64_t>(number);
    return bytes_ ? Value{ByteCount{whole}} : Value{whole};
  }

  [[nodiscard]] bool real() const { return real_; }

private:
  const Parameter* parameter_;
  bool real_;
  bool bytes_;
};

/// Returns the number of values in `steps` steps. Reals reach an end that rounding just misses.
std::uint64_t count_values(Wide steps, bool real) {
  if (steps < 0) {
    throw UsageError("it is empty: the step leads away from the end");
  }
  const Wide count = std::floor(steps + (real ? 1e-9L : 0)) + 1;
  if (count > max_points) {
    throw UsageError("it has {:.0f} values, and a sweep may have 1,000,000 points",
                     static_cast<double>(count));
  }
  return static_cast<std::uint64_t>(count);
}

Progression arithmetic(const Numbers& numbers, Wide first, Wide last, Wide step) {
  if (step == 0) {
    throw UsageError("it never ends: the step is 0");
  }
  return {count_values((last - first) / step, numbers.real()), [=](std::uint64_t index) {
            return numbers.make(first + (step * static_cast<Wide>(index)));
          }};
}

Progression geometric(const Numbers& numbers, Wide first, Wide last, Wide factor, bool divide) {
  if (first == 0 || factor <= 0 || factor == 1 || last / first <= 0) {
    throw UsageError("it never ends: it needs ends of one sign, not 0, and a factor other than 1");
  }
  const Wide steps = std::log(last / first) / std::log(factor) * (divide ? -1 : 1);
  const std::uint64_t count = count_values(steps, true);
  const auto at = [=](std::uint64_t index) {
    const Wide scale = std::pow(factor, static_cast<Wide>(index));
    return divide ? first / scale : first * scale;
  };
  if (numbers.real()) {
    return {count, [=](std::uint64_t index) { return numbers.make(at(index)); }};
  }
  // Integers are rounded towards 0, so a small factor can give one of them twice.
  std::vector<Wide> values;
  for (std::uint64_t index = 0; index <= count; ++index) {
    const Wide value = std::trunc(at(index));
    const bool inside = value >= std::min(first, last) && value <= std::max(first, last);
    if (inside && (values.empty() || values.back() != value)) {
      values.push_back(value);
    }
  }
  return {values.size(), [=](std::uint64_t index) { return numbers.make(values[index]); }};
}

} // namespace

Progression parse_progression(const Parameter& parameter, std::string_view text) {
  const std::optional<Spelling> spelling =
      parameter.is_numeric() ? read_spelling(text) : std::nullopt;
  if (!spelling) {
    return {1, [value = parse_scalar(parameter, trim(text))](std::uint64_t) { return value; }};
  }
  const Numbers numbers(parameter, *spelling);
  const Wide first = numbers.parse(spelling->first);
  const Wide last = numbers.parse(spelling->last);
  const char operation = spelling->operation;
  if (operation == '*' || operation == '/') {
    return geometric(numbers, first, last, parse_real(spelling->step), operation == '/');
  }
  const Wide step = numbers.parse(spelling->step);
  return arithmetic(numbers, first, last, operation == '-' ? -step : step);
}

} // namespace gbench
