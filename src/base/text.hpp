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

/// Quoted where a shell would otherwise act on it.
std::string shell_word(const std::string& text);

/// The candidate that `word` is most likely a typo of, or nothing.
std::string nearest(std::string_view word, const Names& candidates);

/// Joins the pieces with spaces into lines of at most `width`, each after the first indented.
std::string wrap(const Names& pieces, std::size_t indent, std::size_t width);

/// Replaces control characters, so that the text stays on its line and cannot steer a terminal.
std::string printable(std::string_view text);

/// Columns that UTF-8 text takes on a terminal.
std::size_t display_width(std::string_view text);

/// Three or four digits and a unit: "1.5 GiB", "25.32 µs".
std::string human_bytes(double bytes);
std::string human_seconds(double seconds);

/// Empty where the variable is not set.
std::string environment(const char* name);

} // namespace gbench
