#include "cli/manual.hpp"

#include "base/text.hpp"
#include "run/version.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace gbench {
namespace {

std::string markdown(const std::string& text) {
  std::string escaped;
  bool is_code = false;
  for (const char letter : text) {
    is_code = is_code != (letter == '`');
    escaped += !is_code && contains("*_<[\\", {&letter, 1}) ? "\\" : "";
    escaped += letter;
  }
  return escaped;
}

std::string roff(const std::string& text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  bool is_code = false;
  for (const char letter : text) {
    switch (letter) {
    case '`':
      is_code = !is_code;
      escaped += is_code ? "\\fB" : "\\fR";
      break;
    // Left alone, these would be set as hyphens and curly quotes, which no shell takes.
    case '-':
      escaped += "\\-";
      break;
    case '\'':
      escaped += "\\(aq";
      break;
    case '^':
      escaped += "\\(ha";
      break;
    case '~':
      escaped += "\\(ti";
      break;
    case '\\':
      escaped += "\\e";
      break;
    default:
      escaped += letter;
    }
  }
  return escaped;
}

std::string upper(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) {
    return static_cast<char>(std::toupper(letter));
  });
  return text;
}

} // namespace

std::string as_markdown(const Manual& manual) {
  std::string text = "# Reference\n\nThis page is the output of `gbench reference`, and `man "
                     "gbench` holds the same.\n";
  for (const Manual::Section& section : manual.sections) {
    text += fmt::format("\n##{} {}\n", section.is_subsection ? "#" : "", markdown(section.heading));
    for (const std::string& paragraph : section.paragraphs) {
      text += fmt::format("\n{}\n", markdown(paragraph));
    }
    text += section.entries.empty() ? "" : "\n";
    for (const auto& [term, lines] : section.entries) {
      text += fmt::format("- `{}`: {}\n", term, markdown(join(lines, "\n  - ")));
    }
  }
  return text;
}

std::string as_man_page(const Manual& manual) {
  std::string text = fmt::format(".\\\" -*- coding: UTF-8 -*-\n.TH GBENCH 1 \"\" \"gbench {}\"\n"
                                 ".nh\n.ad l\n.SH NAME\ngbench \\- {}\n",
                                 version(), roff(manual.purpose));
  for (const Manual::Section& section : manual.sections) {
    text += section.is_subsection ? fmt::format(".SS\n{}\n", roff(section.heading))
                                  : fmt::format(".SH\n{}\n", roff(upper(section.heading)));
    for (const std::string& paragraph : section.paragraphs) {
      text += fmt::format(".PP\n{}\n", roff(paragraph));
    }
    for (const auto& [term, lines] : section.entries) {
      Names set(lines.size());
      std::ranges::transform(lines, set.begin(), roff);
      text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), join(set, "\n.br\n"));
    }
  }
  return text;
}

} // namespace gbench
