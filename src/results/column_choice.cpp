#include "results/column_choice.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>

namespace gbench {
namespace {

/// A user's own kernel may have options whose names differ only in their letter case.
Schema columns_named(const Schema& schema, const std::string& name) {
  Schema found;
  std::ranges::copy_if(schema, std::back_inserter(found), [&](const Column& column) {
    return column.name == name || column.tuple == name;
  });
  for (const Column& column : found.empty() ? schema : Schema{}) {
    if (lower(column.name) == lower(name) || lower(column.tuple) == lower(name)) {
      found.push_back(column);
    }
  }
  return found;
}

} // namespace

Schema chosen_columns(const Schema& schema, const Names& names) {
  Schema chosen;
  for (const std::string& name : names) {
    const Schema found = columns_named(schema, name);
    if (found.empty()) {
      Names known;
      std::ranges::transform(schema, std::back_inserter(known), &Column::name);
      const std::string guess = nearest(name, known);
      throw UsageError("--columns: this run has no column '{}'{}", name,
                       guess.empty() ? "\nit has: " + join(known, ", ")
                                     : fmt::format("; did you mean {}?", guess));
    }
    for (const Column& column : found) {
      if (std::ranges::count(chosen, column.name, &Column::name) > 0) {
        throw UsageError("--columns: '{}' is named twice; keep one", column.name);
      }
      chosen.push_back(column);
    }
  }
  return chosen;
}

} // namespace gbench
