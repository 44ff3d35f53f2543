#include "analyze/query/arrange.hpp"

#include "analyze/meaning.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

constexpr double max_pivot_cells = 5e7;

Keys named(const Frame& frame, const Names& names, std::string_view option) {
  Keys keys;
  for (const std::string& name : names) {
    try {
      if (const Series* series = &frame.require(name); std::ranges::count(keys, series) == 0) {
        keys.push_back(series);
      }
    } catch (const UsageError& error) {
      throw UsageError("{}: {}", option, error.what());
    }
  }
  return keys;
}

/// A single row has nothing that varies, and is asked for because of its results.
Keys shown_columns(const Frame& frame, const Keys& index, const Arrangement& how, bool grouped) {
  const Rows rows = frame.all_rows();
  const auto is_index = [&](const Series* series) { return std::ranges::count(index, series) > 0; };
  Keys shown = named(frame, how.selection, "--select");
  for (const Series* series : shown) {
    if (grouped && !is_index(series) && !can_aggregate(*series, how.aggregation)) {
      throw UsageError("--select {}: text has no {}; group by it instead", series->name(),
                       name_of(how.aggregation));
    }
  }
  for (const Series& series : frame.columns) {
    const Kind kind = series.column().kind;
    const bool is_informative =
        frame.size == 1 ? series.has(0) && (kind == Kind::result || series.name() == column::name)
                        : frame.size == 0 || series.varies(rows);
    if (how.selection.empty() && is_informative &&
        (!grouped || (kind != Kind::counter && can_aggregate(series, how.aggregation)))) {
      shown.push_back(&series);
    }
  }
  std::erase_if(shown, is_index);
  return shown;
}

Rows first_rows(const std::vector<Rows>& groups) {
  Rows firsts;
  for (const Rows& rows : groups) {
    firsts.push_back(rows.front());
  }
  return firsts;
}

Frame grouped(const Frame& frame, const Keys& keys, const Keys& values, Aggregation how) {
  const std::vector<Rows> groups = group_rows(frame.all_rows(), keys);
  Frame result{groups.size()};
  for (const Series* key : keys) {
    result.columns.push_back(key->take(first_rows(groups)));
  }
  for (const Series* value : values) {
    result.columns.push_back(aggregate(*value, groups, how));
  }
  return result;
}

/// Turns the values of the last key into columns. The frame is grouped, and its first columns are
/// its keys.
Frame unstacked(const Frame& frame, std::size_t key_count) {
  Keys keys;
  for (const Series& key : std::span(frame.columns).first(key_count - 1)) {
    keys.push_back(&key);
  }
  const Series& across = frame.columns[key_count - 1];
  const auto values = std::span(frame.columns).subspan(key_count);
  const std::vector<Rows> lines = group_rows(frame.all_rows(), keys);
  const std::vector<Rows> columns = group_rows(frame.all_rows(), {&across});
  if (static_cast<double>(lines.size() * columns.size() * values.size()) > max_pivot_cells) {
    throw UsageError("--unstack: {} rows by {} columns are too many; filter or select first",
                     lines.size(), columns.size() * values.size());
  }
  Frame result{lines.size()};
  for (const Series* key : keys) {
    result.columns.push_back(key->take(first_rows(lines)));
  }
  std::vector<std::size_t> line_of(frame.size);
  for (std::size_t line = 0; line < lines.size(); ++line) {
    std::ranges::for_each(lines[line], [&](RowIndex row) { line_of[row] = line; });
  }
  for (const Series& value : values) {
    for (const Rows& rows : columns) {
      std::vector<Value> levels{Value{}};
      std::vector<std::uint32_t> codes(lines.size());
      for (const RowIndex row : rows) {
        codes[line_of[row]] = static_cast<std::uint32_t>(levels.size());
        levels.push_back(value.at(row));
      }
      Column column = value.column();
      column.name = (values.size() > 1 ? column.name + " " : "") +
                    (across.has(rows.front()) ? across.text(rows.front()) : "nan");
      result.columns.emplace_back(column, std::move(levels), std::move(codes));
    }
  }
  return result;
}

void sort_by(Frame& frame, std::size_t column) {
  if (column < frame.columns.size()) {
    Rows order = frame.all_rows();
    std::ranges::stable_sort(order, [&key = frame.columns[column]](RowIndex left, RowIndex right) {
      return key.before(left, right);
    });
    frame.keep(order);
  }
}

std::string pivot_caption(const Frame& frame, const Keys& keys, const Keys& values,
                          Aggregation how) {
  std::string subject = values.size() == 1 ? values.front()->name() : "values";
  if (const std::string unit = unit_of(frame, frame[subject].column());
      !unit.empty() && how != Aggregation::count) {
    subject += " (" + unit + ")";
  }
  return fmt::format("{} {}, with a column for each {}", name_of(how), subject,
                     keys.back()->name());
}

} // namespace

Keys group_keys(const Frame& frame, const Arrangement& how) {
  const Keys typed = named(frame, how.groups, "--group");
  const Rows rows = frame.all_rows();
  std::vector<std::pair<std::size_t, const Series*>> found;
  for (const Series& series : frame.columns) {
    const Kind kind = series.column().kind;
    if (how.auto_group && kind != Kind::result && kind != Kind::counter &&
        !is_annotation(series.name()) && series.varies(rows) &&
        std::ranges::count(typed, &series) == 0) {
      found.emplace_back(series.levels().size(), &series);
    }
  }
  std::ranges::stable_sort(found, {}, [](const auto& entry) { return entry.first; });
  Keys keys;
  for (const auto& [count, series] : found) {
    keys.push_back(series);
  }
  keys.insert(keys.end(), typed.begin(), typed.end());
  // With nothing that varies there is still one group, of all executions.
  if (keys.empty() && how.auto_group) {
    keys = named(frame, {frame.find(column::name) != nullptr ? column::name : column::benchmark},
                 "--auto-group");
  }
  return keys;
}

Arranged arrange(Frame frame, const Arrangement& how) {
  const bool groups = how.pools();
  const Keys keys = groups ? group_keys(frame, how) : Keys{&frame.require(column::row)};
  const Keys values = shown_columns(frame, keys, how, groups);
  Arranged result{{frame.size}};
  std::size_t index_columns = keys.size();
  if (groups) {
    result.frame = grouped(frame, keys, values, how.aggregation);
  } else {
    for (const Keys& part : {keys, values}) {
      for (const Series* series : part) {
        const auto place = static_cast<std::size_t>(series - frame.columns.data());
        result.frame.columns.push_back(std::move(frame.columns[place]));
      }
    }
  }
  if (how.unstack) {
    result = {unstacked(result.frame, index_columns--),
              pivot_caption(frame, keys, values, how.aggregation)};
  }
  if (how.sort) {
    sort_by(result.frame, index_columns);
  }
  return result;
}

Frame common_values(const Frame& frame, const Names& selection) {
  const Rows rows = frame.all_rows();
  Keys constants = named(frame, selection, "--select");
  for (const Series* series : constants) {
    if (series->varies(rows)) {
      throw UsageError("--select {}: it varies, and --common shows what does not", series->name());
    }
  }
  for (const Series& series : frame.columns) {
    if (selection.empty() && series.name() != column::row && !series.varies(rows)) {
      constants.push_back(&series);
    }
  }
  std::ranges::sort(constants, {}, &Series::name);
  std::vector<Value> names;
  std::vector<Value> values;
  for (const Series* series : frame.size > 0 ? constants : Keys{}) {
    names.emplace_back(series->name());
    values.push_back(series->at(0));
  }
  return {names.size(),
          {Series::of_values({"column"}, names), Series::of_values({"value"}, values)}};
}

} // namespace gbench::analyze
