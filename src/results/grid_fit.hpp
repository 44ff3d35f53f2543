#pragma once

// Chooses the columns of a table, and their widths, for a terminal.

#include "results/page.hpp"

namespace gbench {

inline constexpr std::size_t column_gap = 2;

struct FittedColumn {
  /// The column's index among the grid's headings.
  std::size_t index;
  std::size_t width;
};

struct FittedGrid {
  /// There are several parts if the columns that must be shown do not fit side by side.
  std::vector<std::vector<FittedColumn>> parts;
  Names left_out;
};

/// Headings are wrapped first. Then long texts are wrapped and columns are left out, by their
/// ranks.
FittedGrid fit_grid(const Grid& grid, std::size_t width);

/// A heading may also be broken after a hyphen.
Names heading_lines(const std::string& title, std::size_t width);

/// One line that names as many of the columns as fit.
std::string left_out_line(const Names& titles, const std::string& hint, std::size_t width);

} // namespace gbench
