#pragma once

#include "gbench/parameter.hpp"

#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace gbench {

/// One value for each option that is set: a single point of a sweep.
class Point {
public:
  [[nodiscard]] const Value& value(const Parameter& parameter) const;
  [[nodiscard]] bool has(const Parameter& parameter) const { return is_set(value(parameter)); }
  void set(const Parameter& parameter, Value value);

  template <class T>
  const T& operator[](const Option<T>& option) const {
    return std::get<T>(value(option));
  }

  template <class T>
  [[nodiscard]] T value_or(const Option<T>& option,
                           const std::type_identity_t<T>& otherwise) const {
    return has(option) ? (*this)[option] : otherwise;
  }

  /// Returns the value of an option that is never negative.
  [[nodiscard]] std::uint64_t count(const Integer& option) const {
    return static_cast<std::uint64_t>((*this)[option]);
  }

  /// Gives an unset option a value, which the row then records. Returns the value in force.
  template <class T>
  T choose(const Option<T>& option, std::type_identity_t<T> choice) {
    if (!has(option)) {
      set(option, std::move(choice));
    }
    return (*this)[option];
  }

  /// Throws InvalidPoint if the option is set. Use it for an option that cannot act at this point.
  void refuse(const Parameter& parameter, std::string_view reason) const;

  /// Throws Unsupported. Use it for a value that another device or implementation would accept.
  [[noreturn]] void refuse_here(const Parameter& parameter, std::string_view reason) const;

  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }

private:
  std::vector<std::pair<const Parameter*, Value>> values_;
};

/// Returns the option as it would be typed, such as "--block-size 64" or "--no-verify".
std::string spell(const Parameter& parameter, const Value& value);

} // namespace gbench
