#include "results/table_endings.hpp"

#include "base/text.hpp"
#include "results/layout.hpp"
#include "results/levels.hpp"

#include <algorithm>
#include <cmath>

namespace gbench {
namespace {

/// Lines that differ only in some options.
struct LineGroup {
  /// What tells it from the other groups.
  Names label;
  std::vector<Row> lines{};
};

/// Groups the lines that have all of the options `across`, and keeps their order.
std::vector<LineGroup> groups_across(const Schema& schema, const RowSource& lines,
                                     const Names& across) {
  std::vector<LineGroup> groups;
  lines([&](const Row& line) {
    if (!std::ranges::all_of(across, [&](const std::string& name) { return is_set(line[name]); })) {
      return;
    }
    Names label{split(line.text(column::benchmark), ' ').back(), line.text(column::name)};
    for (const Column& column : schema) {
      if (column.typed && std::ranges::count(across, column.name) == 0) {
        label.push_back(is_set(line[column.name]) ? column.name + " " + line.text(column.name)
                                                  : "");
      }
    }
    auto group = std::ranges::find(groups, label, &LineGroup::label);
    (group == groups.end() ? groups.emplace_back(LineGroup{label}) : *group).lines.push_back(line);
  });
  return groups;
}

/// Keeps the row's name, and what differs between the groups.
std::string short_label(const LineGroup& group, const std::vector<LineGroup>& groups) {
  const std::string& name = group.label[1];
  Names parts{name};
  for (std::size_t part = 0; part < group.label.size(); ++part) {
    const std::string& text = group.label[part];
    const bool differs = std::ranges::any_of(groups, [&](const LineGroup& other) {
      return other.label[1] == name && other.label[part] != text;
    });
    if (differs && !text.empty() && !text.ends_with(" " + name)) {
      parts.push_back(text);
    }
  }
  return printable(join(parts, ", "));
}

/// A line's bandwidth, or else its time.
std::string figure_of(const Row& line) {
  if (!line.is_ok()) {
    return line.text(column::status) == status::skipped ? "-" : line.text(column::status);
  }
  if (is_set(line[column::bandwidth])) {
    return display({.name = "", .unit = Unit::rate}, line[column::bandwidth]) + " " +
           line.text(column::bandwidth_unit);
  }
  return human_seconds(line.number(column::time));
}

void add_levels(const std::string& label, std::vector<Row> rows, std::vector<Grid::Line>& lines) {
  std::erase_if(rows, [](const Row& row) { return !is_set(row[column::cache_level]); });
  std::ranges::sort(rows, {}, [](const Row& row) { return row.number(column::size); });
  std::vector<SizeResult> curve;
  for (const Row& row : rows) {
    const double bandwidth = row.number(column::bandwidth);
    curve.push_back({std::isnan(bandwidth) ? 1 / row.number(column::time) : bandwidth,
                     row.text(column::cache_level)});
  }
  const Column bytes{.name = "", .unit = Unit::bytes};
  for (const Level& level : curve.size() > 1 ? find_levels(curve) : std::vector<Level>{}) {
    const Value& reported = rows[(level.first + level.last) / 2][column::cache_size];
    // The end of a plateau shows only where the curve goes on.
    const bool has_end = level.first < level.last && level.last + 1 < rows.size();
    lines.push_back(
        {{label, level.name, has_end ? display(bytes, rows[level.last][column::size]) : "-",
          display(bytes, reported), figure_of(rows[level.typical]),
          display({.name = "", .unit = Unit::cycles}, rows[level.typical][column::cycles])}});
  }
}

void print_matrix(const std::string& title, const std::vector<Row>& rows, const std::string& down,
                  const std::string& across, Page& page) {
  std::map<double, std::map<double, std::string>> cells;
  std::set<double> columns;
  for (const Row& row : rows) {
    cells[row.number(down)][row.number(across)] = figure_of(row);
    columns.insert(row.number(across));
  }
  if (cells.size() < 2 || columns.size() < 2) {
    return;
  }
  std::vector<Grid::Heading> headings{{down, true}};
  for (const double place : columns) {
    headings.push_back({across + " " + to_text(static_cast<std::int64_t>(place)), true});
  }
  std::vector<Grid::Line> lines;
  for (const auto& [place, figures] : cells) {
    Names& texts =
        lines.emplace_back(Grid::Line{{to_text(static_cast<std::int64_t>(place))}}).cells;
    for (const double other : columns) {
      texts.push_back(figures.contains(other) ? figures.at(other) : "-");
    }
  }
  page.title(title);
  page.grid(grid_of(headings, lines));
}

} // namespace

void print_levels(const Schema& schema, const RowSource& lines, Page& page) {
  if (std::ranges::count(schema, column::cache_level, &Column::name) == 0) {
    return;
  }
  const std::vector<LineGroup> groups = groups_across(schema, lines, {column::size});
  std::vector<Grid::Line> levels;
  for (const LineGroup& group : groups) {
    add_levels(short_label(group, groups), group.lines, levels);
  }
  std::vector<Grid::Heading> headings{{"curve"},          {"name"},         {"capacity", true},
                                      {"reported", true}, {"result", true}, {"cycles", true}};
  if (std::ranges::all_of(levels,
                          [](const Grid::Line& line) { return line.cells.back() == "-"; })) {
    headings.pop_back();
    std::ranges::for_each(levels, [](Grid::Line& line) { line.cells.pop_back(); });
  }
  if (!levels.empty()) {
    page.title("Levels found");
    page.grid(grid_of(headings, levels));
  }
}

void print_matrices(const Schema& schema, const RowSource& lines,
                    const std::vector<const Benchmark*>& benchmarks, Page& page) {
  std::set<std::pair<std::string, std::string>> pairs;
  for (const Benchmark* benchmark : benchmarks) {
    for (const auto& [down, across] : benchmark->matrices) {
      pairs.emplace(down->name, across->name);
    }
  }
  for (const auto& [down, across] : pairs) {
    const std::vector<LineGroup> groups = groups_across(schema, lines, {down, across});
    for (const LineGroup& group : groups) {
      print_matrix(short_label(group, groups), group.lines, down, across, page);
    }
  }
}

} // namespace gbench
