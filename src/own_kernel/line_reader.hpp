#pragma once

#include "own_kernel/location.hpp"

#include <string_view>

namespace gbench::own {

/// Takes the words and symbols of one `gbench:` line, and skips the space between them.
class LineReader {
public:
  LineReader(Location where, std::string_view text) : where_(std::move(where)) { move_to(text); }

  [[nodiscard]] const Location& where() const { return where_; }
  /// Returns the text that is not yet taken, with any comment.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  /// A # starts a comment, since // divides.
  [[nodiscard]] bool is_at_end() const { return rest_.empty() || rest_.starts_with('#'); }

  /// A word matches only as a whole, and in any letter case.
  [[nodiscard]] bool is_next(std::string_view token) const;
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void expect_end() const;

  std::string take(std::size_t length);
  /// Returns an empty text if no identifier comes next.
  [[nodiscard]] std::string_view next_word() const;
  /// `what` names it in the error.
  std::string word(std::string_view what);
  [[nodiscard]] bool is_at_quote() const {
    return rest_.starts_with('"') || rest_.starts_with('\'');
  }
  std::string quoted(std::string_view what);

  /// Says that `what` is missing, and where.
  [[noreturn]] void miss(std::string_view what) const;

private:
  void move_to(std::string_view text);

  Location where_;
  std::string_view rest_;
};

} // namespace gbench::own
