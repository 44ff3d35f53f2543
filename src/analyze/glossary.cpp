#include "analyze/glossary.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace gbench::analyze {

Glossary::Glossary() {
  add("", {{"sbench-version", Kind::context},
           {.name = "print-kernels", .kind = Kind::measuring, .is_switch = true},
           {.name = "item-rate", .numeric = true}});
}

void Glossary::add(const std::string& family, const Schema& schema) {
  for (const Column& column : schema) {
    by_family_.try_emplace({family, column.name}, column);
    Term& term = terms_.try_emplace(column.name, Term{column}).first->second;
    term.mixed |=
        term.column.numeric != column.numeric || term.column.is_switch != column.is_switch;
    if (column.kind == Kind::problem) {
      term.column.kind = Kind::problem;
    }
    if (term.column.unit == Unit::microseconds) {
      term.column.unit = Unit::seconds;
    }
  }
}

const Glossary::Term* Glossary::find(std::string_view name) const {
  std::string key = lower(name);
  std::ranges::replace_if(key, [](char letter) { return letter == ' ' || letter == '_'; }, '-');
  const auto found = terms_.find(key);
  return found == terms_.end() ? nullptr : &found->second;
}

const Column& Glossary::in_family(const std::string& family, const Column& column) const {
  const auto found = by_family_.find({family, column.name});
  return found == by_family_.end() ? column : found->second;
}

} // namespace gbench::analyze
