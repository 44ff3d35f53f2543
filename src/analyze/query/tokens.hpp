#pragma once

#include "analyze/frame.hpp"

namespace gbench::analyze {

struct Token {
  enum class Sort : std::uint8_t {
    symbol, ///< an operator or bracket
    word,   ///< a keyword, a method or a column
    column, ///< in backticks
    text,
    number,
    end
  };
  Sort sort = Sort::end;
  std::string text{};
  double number = 0;
  std::size_t offset = 0;
};

/// Splits a filter into words. A name such as array-size is one word if the frame has such a
/// column.
class Tokens {
public:
  Tokens(std::string filter, const Frame& frame);

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  /// Checks whether the symbol or word comes next.
  [[nodiscard]] bool is_next(std::string_view spelling, std::size_t ahead = 0) const;
  const Token& take();
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);

  /// Throws a UsageError that points at the place.
  [[noreturn]] void fail(std::size_t offset, std::string_view problem) const;

private:
  Token read_word(std::size_t& at, const Frame& frame) const;
  Token read_number(std::size_t& at) const;
  Token read_quoted(std::size_t& at) const;
  Token read_symbol(std::size_t& at) const;

  std::string filter_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

} // namespace gbench::analyze
