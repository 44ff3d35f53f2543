#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <iomanip>
#include <sstream>

namespace gbench {
namespace {

/// Counts the edits from one word to the other. Swapping two neighbours counts as one.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector table(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      if (i == 0 || j == 0) {
        table[i][j] = i + j;
        continue;
      }
      table[i][j] = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                              table[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        table[i][j] = std::min(table[i][j], table[i - 2][j - 2] + 1);
      }
    }
  }
  return table.back().back();
}

} // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blank);
  if (first == std::string_view::npos) {
    return {};
  }
  return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

Names split(std::string_view text, char separator) {
  Names parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string join(const Names& words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Names split_words(const std::string& text) {
  Names words;
  std::istringstream stream(text);
  for (std::string word; stream >> std::quoted(word);) {
    words.push_back(word);
  }
  return words;
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           contains("_-+.,/:=", {&letter, 1});
  };
  return !text.empty() && std::ranges::all_of(text, is_plain)
             ? text
             : "'" + join(split(text, '\''), R"('\'')") + "'";
}

std::string nearest(std::string_view word, const Names& candidates) {
  const auto letters = [](std::string_view text) {
    return lower(text.substr(std::min(text.find_first_not_of('-'), text.size())));
  };
  const std::string typed = letters(word);
  std::string best;
  // One edit turns a word of two letters into too many others.
  std::size_t best_distance =
      typed.size() < 3 ? 1 : std::clamp<std::size_t>(typed.size() / 4, 1, 3) + 1;
  for (const std::string& candidate : candidates) {
    const std::string known = letters(candidate);
    const bool abbreviates = typed.size() >= 3 && known != typed &&
                             (known.starts_with(typed) || known.ends_with('-' + typed));
    const std::size_t distance = abbreviates ? 1 : edit_distance(typed, known);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string wrap(const Names& pieces, std::size_t indent, std::size_t width) {
  std::string text;
  std::size_t column = indent;
  for (const std::string& piece : pieces) {
    if (column > indent && column + 1 + display_width(piece) > width) {
      text += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      text += ' ';
      ++column;
    }
    text += piece;
    column += display_width(piece);
  }
  return text;
}

Names lines_within(std::string_view text, std::size_t width) {
  width = std::max<std::size_t>(width, 1);
  Names lines;
  while (display_width(text) > width) {
    std::size_t end = 0;
    while (display_width(text.substr(0, end + 1)) <= width) {
      ++end;
    }
    const std::size_t space = text.rfind(' ', end);
    const bool has_space = space != std::string_view::npos && space > 0;
    lines.emplace_back(text.substr(0, has_space ? space : end));
    text.remove_prefix(has_space ? space + 1 : end);
  }
  lines.emplace_back(text);
  return lines;
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return result;
}

std::size_t display_width(std::string_view text) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string human_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) {
    bytes /= 1024;
  }
  return fmt::format("{:.4g} {}", bytes, units.at(unit));
}

std::string human_seconds(double seconds) {
  if (std::abs(seconds) >= 1) {
    return fmt::format("{:.3f} s", seconds);
  }
  if (std::abs(seconds) >= 1e-3) {
    return fmt::format("{:.3f} ms", seconds * 1e3);
  }
  if (seconds == 0 || std::abs(seconds) >= 1e-6) {
    return fmt::format("{:.2f} µs", seconds * 1e6);
  }
  return fmt::format("{:.{}f} ns", seconds * 1e9, std::abs(seconds) < 1e-7 ? 2 : 1);
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

} // namespace gbench
