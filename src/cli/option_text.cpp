#include "cli/option_text.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

namespace gbench {
namespace {

std::string placeholder_of(const Parameter& parameter) {
  if (!parameter.placeholder.empty()) {
    return parameter.placeholder;
  }
  switch (parameter.type) {
  case Type::integer:
    return join(Names(static_cast<std::size_t>(parameter.arity), "N"), " ");
  case Type::real:
  case Type::number:
    return "X";
  case Type::name_list:
    return "[NAME,...]";
  case Type::text:
    return "NAME";
  case Type::flag:
    break;
  }
  return "";
}

} // namespace

std::string option_heading(const Parameter& parameter) {
  const bool shows_negation =
      parameter.has_negation() && parameter.role != Role::run && parameter.fallback != "false";
  const std::string name = fmt::format(
      "{}--{}{} {}", parameter.letter != '\0' ? fmt::format("-{}, ", parameter.letter) : "",
      shows_negation ? "[no-]" : "", parameter.name, placeholder_of(parameter));
  return std::string(trim(name));
}

Names option_lines(const Parameter& parameter) {
  Names choices;
  for (const Choice& choice : parameter.choices) {
    choices.push_back(choice.name.empty() ? "''" : choice.name);
  }
  Names lines{parameter.help};
  if (!parameter.aliases.empty()) {
    lines.back() += fmt::format(" (also --{})", join(parameter.aliases, ", --"));
  }
  if (!parameter.negation.empty()) {
    lines.back() += fmt::format(" (off: --{})", parameter.negation);
  }
  if (!choices.empty()) {
    lines.push_back("choices: " + join(choices, ", "));
  }
  if (const std::string fallback = parameter.fallback + parameter.when_unset; !fallback.empty()) {
    lines.push_back("default: " + fallback);
  }
  if (!parameter.tries.empty()) {
    lines.push_back("--tune tries: " + join(parameter.tries, " "));
  }
  return lines;
}

} // namespace gbench
