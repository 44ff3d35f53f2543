#pragma once

// C++ source as lines of code and their comments.

#include "own_kernel/location.hpp"

#include <functional>
#include <string_view>
#include <vector>

namespace gbench::own {

/// Lines that a backslash or a raw string continues count as one line.
struct SourceLine {
  int number = 0;
  /// The line's text without comments.
  std::string code{};
  /// The text after //.
  std::string comment{};
  /// The text that lies within /* and */.
  std::string block_comment{};
};

/// Takes UTF-8 or UTF-16, with any kind of line end.
std::vector<SourceLine> source_lines(std::string_view bytes);

bool is_in_identifier(char letter);

/// Calls `visit` with the place and the text of each identifier, also of those within quotes.
void for_each_identifier(std::string_view code,
                         const std::function<void(std::size_t, std::string_view)>& visit);
/// Returns an empty text if there is no identifier.
std::string last_word(std::string_view text);
bool has_word(std::string_view text, std::string_view word);

} // namespace gbench::own
