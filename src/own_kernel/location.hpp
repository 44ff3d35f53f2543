#pragma once

#include "base/console.hpp"
#include "gbench/errors.hpp"

#include <set>
#include <string>

namespace gbench::own {

/// A line of the user's file, or of one of its headers.
struct Location {
  std::string file;
  int line = 0;

  [[nodiscard]] std::string text() const { return fmt::format("{}:{}", file, line); }

  /// Prints the note once for this line, since a sweep would otherwise repeat it at each point.
  template <class... Args>
  void note_once(fmt::format_string<Args...> format, Args&&... args) const {
    static std::set<std::string> noted;
    if (noted.insert(text() + fmt::string_view(format).data()).second) {
      console::note(text() + ": " + fmt::format(format, std::forward<Args>(args)...));
    }
  }

  /// Throws InvalidPoint, which is a UsageError.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw InvalidPoint("{}: {}", text(), fmt::format(format, std::forward<Args>(args)...));
  }
};

} // namespace gbench::own
