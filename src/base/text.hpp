#pragma once

#include "gbench/value.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace gbench {

std::string lower(std::string_view text);
std::string_view trim(std::string_view text);
Names split(std::string_view text, char separator);
std::string join(const Names& words, std::string_view separator);
bool contains(std::string_view text, std::string_view part);

/// Splits at white space. A word in double quotes may hold spaces; nothing is expanded.
Names split_words(const std::string& text);

/// Quotes the text if a shell would otherwise interpret it.
std::string shell_word(const std::string& text);

/// Returns the candidate that `word` is most likely a typo or an abbreviation of, or nothing if
/// none is near.
std::string nearest(std::string_view word, const Names& candidates);

/// Joins the pieces with spaces into lines of at most `width`, each after the first indented.
std::string wrap(const Names& pieces, std::size_t indent, std::size_t width);

/// Cuts the text into lines of at most `width`: at spaces, and within a word only if it is longer.
Names lines_within(std::string_view text, std::size_t width);

/// Replaces control characters, so that the text stays on its line and cannot steer a terminal.
std::string printable(std::string_view text);

/// Returns the number of columns that UTF-8 text takes on a terminal.
std::size_t display_width(std::string_view text);

/// Both give three or four digits and a unit, as in "1.5 GiB" and "25.32 µs".
std::string human_bytes(double bytes);
std::string human_seconds(double seconds);

/// Returns an empty text if the variable is not set.
std::string environment(const char* name);

} // namespace gbench
