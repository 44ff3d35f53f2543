#pragma once

// How a result file says what its columns mean: JSON's `columns`, and the column `roles`.

#include "results/row.hpp"

#include <optional>

namespace gbench {

std::string role_name(Kind kind);
/// Returns an empty text if the column has no unit, or if the unit differs from row to row.
std::string unit_text(const Column& column);

/// A column as a file declares it. The role "headline" is a result's. Nothing for an unknown role.
std::optional<Column> declared_column(const std::string& name, const std::string& role,
                                      const std::string& unit);

/// Returns a text such as "n:problem:elements BLOCK:tuning throughput:headline".
std::string roles_text(const Schema& columns);
/// Throws Error for a word that is not NAME:ROLE or NAME:ROLE:UNIT.
Schema parse_roles(std::string text);

} // namespace gbench
