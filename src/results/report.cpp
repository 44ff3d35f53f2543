#include "results/report.hpp"

#include "results/median.hpp"

#include <algorithm>
#include <cmath>

namespace gbench {
namespace {

/// The cells that tell rows apart, leaving out one kind of option.
Names identity(const Row& row, const Schema& schema, Kind without = Kind::result) {
  Names cells;
  for (const Column& column : schema) {
    if (column.kind != Kind::counter && column.kind != Kind::result && column.kind != without &&
        !is_annotation(column.name)) {
      cells.push_back(row.text(column.name));
    }
  }
  return cells;
}

Row median_row(const std::vector<Row>& executions, const Schema& schema) {
  Row merged = executions.front();
  merged.set(column::execution, Unset{});
  merged.set(column::row, Unset{});
  for (const Column& column : schema) {
    std::vector<double> numbers;
    for (const Row& row : executions) {
      if (column.kind == Kind::result && !std::isnan(row.number(column.name))) {
        numbers.push_back(row.number(column.name));
      }
      if (row[column.name] == Value{true}) {
        merged.set(column.name, true);
      }
    }
    if (numbers.size() > 1) {
      merged.set(column.name, median_among(std::move(numbers)));
    }
  }
  return merged;
}

void visit_medians(const Schema& schema, const RowSource& rows, const RowVisitor& visit) {
  std::vector<std::pair<Names, std::vector<Row>>> groups;
  const auto flush = [&] {
    for (const auto& [key, executions] : groups) {
      visit(median_row(executions, schema));
    }
    groups.clear();
  };
  std::uint64_t point = 0;
  rows([&](const Row& row) {
    if (std::exchange(point, row.point) != row.point) {
      flush();
    }
    if (is_set(row[column::elapsed])) {
      visit(row); // a burn's intervals are no repeats of each other
      return;
    }
    Names key = identity(row, schema);
    key.push_back(row.text(column::status));
    auto group = std::ranges::find(groups, key, &decltype(groups)::value_type::first);
    if (group == groups.end()) {
      group = groups.insert(group, {key, {}});
    }
    group->second.push_back(row);
  });
  flush();
}

/// Some benchmarks do more work where they have more threads, so a rate counts before the time.
double time_for_work(const Row& row) {
  const double rate =
      row.number(is_set(row[column::throughput]) ? column::throughput : column::bandwidth);
  return rate > 0 ? 1 / rate : row.number(column::time);
}

void visit_best(const Schema& schema, const RowSource& rows, const RowVisitor& visit) {
  struct Best {
    double time;
    std::uint64_t point;
  };
  std::map<Names, Best> best;
  visit_medians(schema, rows, [&](const Row& row) {
    if (row.is_ok()) {
      const Best own{time_for_work(row), row.point};
      Best& known = best.emplace(identity(row, schema, Kind::tuning), own).first->second;
      known = own.time < known.time ? own : known;
    }
  });
  visit_medians(schema, rows, [&](const Row& row) {
    if (row.is_ok() ? best.at(identity(row, schema, Kind::tuning)).point == row.point
                    : row.text(column::status) != status::skipped || best.empty()) {
      visit(row);
    }
  });
}

} // namespace

RowSource report_lines(Report report, const Schema& schema, RowSource rows) {
  if (report == Report::full) {
    return rows;
  }
  const auto visit_lines = report == Report::all_medians ? visit_medians : visit_best;
  return [=, &schema](const RowVisitor& visit) { visit_lines(schema, rows, visit); };
}

Schema with_tuples_joined(const Schema& schema) {
  Schema joined;
  for (const Column& column : schema) {
    if (column.tuple.empty()) {
      joined.push_back(column);
    } else if (std::ranges::count(joined, column.tuple, &Column::name) == 0) {
      joined.push_back({.name = column.tuple, .kind = column.kind, .typed = column.typed});
    }
  }
  return joined;
}

Row with_tuples_joined(Row line, const Schema& schema) {
  for (const Column& column : schema) {
    if (!column.tuple.empty() && is_set(line[column.name])) {
      const std::string before = line.text(column.tuple);
      line.set(column.tuple, before + (before.empty() ? "" : " ") + line.text(column.name));
    }
  }
  return line;
}

} // namespace gbench
