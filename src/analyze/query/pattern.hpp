#pragma once

#include <memory>
#include <string>

namespace gbench::analyze {

/// A pattern is a regular expression in the syntax that Python and ECMAScript share. All methods
/// throw UsageError.
class Pattern {
public:
  explicit Pattern(const std::string& expression, bool ignore_case = false);

  [[nodiscard]] bool occurs_in(const std::string& text) const;
  /// \1 and \g<1> in the replacement stand for groups, as in Python.
  [[nodiscard]] std::string replace(const std::string& text, const std::string& replacement) const;

private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

} // namespace gbench::analyze
