#include "results/grid_fit.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace gbench {
namespace {

/// Text is wrapped to this width before a column is left out, and a remark to the second.
constexpr std::size_t readable_width = 30;
constexpr std::size_t remark_width = 8;

using Indices = std::vector<std::size_t>;

/// Each piece ends with its hyphen or its space.
Names pieces_of(const std::string& title) {
  Names pieces{""};
  for (const char letter : printable(title)) {
    pieces.back() += letter;
    if (letter == ' ' || letter == '-') {
      pieces.emplace_back();
    }
  }
  return pieces;
}

class Fitter {
public:
  Fitter(const Grid& grid, std::size_t width)
      : headings_(grid.headings), width_(width), cells_(headings_.size(), 2) {
    grid.lines([&](const Grid::Line& line) {
      for (std::size_t i = 0; i < line.cells.size(); ++i) {
        cells_[i] = std::max(cells_[i], display_width(line.cells[i]));
      }
    });
  }

  [[nodiscard]] FittedGrid fit() const {
    Indices shown(headings_.size());
    std::iota(shown.begin(), shown.end(), 0);
    Indices dropped;
    while (!fits(shown)) {
      // Among equal ranks the last one goes first.
      const auto worst = std::ranges::max_element(
          shown, {}, [&](std::size_t index) { return std::pair(headings_[index].rank, index); });
      if (headings_[*worst].rank == 0) {
        break;
      }
      dropped.push_back(*worst);
      shown.erase(worst);
    }
    FittedGrid fitted;
    for (const Indices& part : parts_of(shown)) {
      fitted.parts.push_back(widths_of(part));
    }
    std::ranges::reverse(dropped);
    for (const std::size_t index : dropped) {
      fitted.left_out.push_back(headings_[index].title);
    }
    return fitted;
  }

private:
  [[nodiscard]] std::size_t least_width(std::size_t index) const {
    const Grid::Heading& heading = headings_[index];
    std::size_t least = cells_[index];
    for (const std::string& piece : pieces_of(heading.title)) {
      least = std::max(least, display_width(trim(piece)));
    }
    return std::min(least, heading.trails ? remark_width : readable_width);
  }

  [[nodiscard]] std::size_t least_total(const Indices& columns) const {
    std::size_t total = 0;
    for (const std::size_t index : columns) {
      total += least_width(index) + (total > 0 ? column_gap : 0);
    }
    return total;
  }

  [[nodiscard]] bool fits(const Indices& columns) const { return least_total(columns) <= width_; }

  [[nodiscard]] std::vector<Indices> parts_of(const Indices& columns) const {
    if (fits(columns)) {
      return {columns};
    }
    Indices keys;
    std::ranges::copy_if(columns, std::back_inserter(keys),
                         [&](std::size_t index) { return headings_[index].is_key; });
    if (keys.empty()) {
      keys = {columns.front()};
    }
    // The keys must leave room for the other columns.
    while (!keys.empty() && 3 * least_total(keys) > 2 * width_) {
      keys.pop_back();
    }
    std::vector<Indices> parts{keys};
    for (const std::size_t index : columns) {
      if (std::ranges::count(keys, index) == 0) {
        parts.back().push_back(index);
        if (!fits(parts.back()) && parts.back().size() > keys.size() + 1) {
          parts.back().pop_back();
          parts.emplace_back(keys).push_back(index);
        }
      }
    }
    return parts;
  }

  /// The spare room goes to wrapped cells first, then to the headings, and then to the remarks.
  [[nodiscard]] std::vector<FittedColumn> widths_of(const Indices& part) const {
    std::vector<FittedColumn> columns;
    for (const std::size_t index : part) {
      columns.push_back({index, least_width(index)});
    }
    std::size_t total = least_total(part);
    for (; total > width_; --total) {
      --std::ranges::max_element(columns, {}, &FittedColumn::width)->width;
    }
    const auto widen = [&](FittedColumn& column, std::size_t wanted) {
      const std::size_t gain = std::min(wanted - std::min(wanted, column.width), width_ - total);
      column.width += gain;
      total += gain;
    };
    std::size_t for_titles = 0;
    const auto title_width = [&](const FittedColumn& column) {
      return display_width(headings_[column.index].title);
    };
    for (FittedColumn& column : columns) {
      widen(column, headings_[column.index].trails ? 0 : cells_[column.index]);
      for_titles += title_width(column) - std::min(title_width(column), column.width);
    }
    const bool titles_fit = for_titles <= width_ - total;
    for (FittedColumn& column : columns) {
      widen(column, titles_fit ? title_width(column) : 0);
    }
    for (FittedColumn& column : columns) {
      widen(column, cells_[column.index]);
    }
    return columns;
  }

  const std::vector<Grid::Heading>& headings_;
  std::size_t width_;
  /// The widest cell of each column.
  std::vector<std::size_t> cells_;
};

} // namespace

FittedGrid fit_grid(const Grid& grid, std::size_t width) {
  return Fitter(grid, width).fit();
}

Names heading_lines(const std::string& title, std::size_t width) {
  Names joined{""};
  for (const std::string& piece : pieces_of(title)) {
    if (!joined.back().empty() && display_width(trim(joined.back() + piece)) > width) {
      joined.emplace_back();
    }
    joined.back() += piece;
  }
  Names lines;
  for (const std::string& line : joined) {
    std::ranges::copy(lines_within(trim(line), width), std::back_inserter(lines));
  }
  return lines;
}

std::string left_out_line(const Names& titles, const std::string& hint, std::size_t width) {
  for (Names named = titles; !named.empty(); named.pop_back()) {
    const std::size_t others = titles.size() - named.size();
    std::string line = fmt::format("No room for {}{}; {}", join(named, ", "),
                                   others > 0 ? fmt::format(" and {} more", others) : "", hint);
    if (display_width(line) <= width) {
      return line;
    }
  }
  return fmt::format("No room for {} more; {}", titles.size(), hint);
}

} // namespace gbench
