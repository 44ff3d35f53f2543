#include "analyze/plot/roles.hpp"

#include "analyze/meaning.hpp"
#include "gbench/errors.hpp"

#include <algorithm>

namespace gbench::analyze {
namespace {

/// Beyond this, tuning options are aggregated and get no lines of their own.
constexpr std::size_t readable_curves = 16;
constexpr std::size_t readable_bars = 48;

Keys joined(Keys first, const Keys& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <class Condition>
Keys keys_where(Keys keys, const Condition& condition) {
  std::erase_if(keys, [&](const Series* key) { return !condition(*key); });
  return keys;
}

bool is_set_in_all_rows(const Series& key) {
  return std::ranges::all_of(key.levels(), is_set);
}

/// Returns the numeric option that has the most values, or null if none has `fewest_values`.
const Series* most_varied(const Keys& candidates, std::size_t fewest_values) {
  const Series* best = nullptr;
  for (const Series* series : candidates) {
    if (series->column().numeric && is_set_in_all_rows(*series) &&
        series->name() != column::device &&
        series->levels().size() >= (best == nullptr ? fewest_values : best->levels().size() + 1)) {
      best = series;
    }
  }
  return best;
}

/// Returns the columns whose values one line never joins: the kernel, the model of device, the
/// implementation, and the problem options that are not numbers.
Keys category_keys(const Frame& frame, const Keys& problem) {
  const Rows rows = frame.all_rows();
  const Keys named =
      keys_where({&frame[column::name], &frame[column::metric], &frame[column::device_name]},
                 [&](const Series& key) { return key.varies(rows); });
  const Keys words = keys_where(problem, [](const Series& key) { return !key.column().numeric; });
  return joined(named, distinguishing_keys(group_rows(rows, named),
                                           joined({&frame[column::benchmark]}, words)));
}

} // namespace

Roles find_roles(const Frame& frame, const Glossary& glossary, const Arrangement& arrangement,
                 bool needs_x_axis) {
  const std::string family_name = frame[family].text(0);
  const Rows rows = frame.all_rows();
  const Keys problem = problem_keys(frame, glossary, family_name);
  const Keys all = joined(joined({&frame[column::name], &frame[column::metric]}, problem),
                          setup_keys(frame, glossary, family_name));
  const auto needed_beside = [&](const Keys& keys, const Keys& candidates) {
    return distinguishing_keys(group_rows(rows, keys), candidates);
  };
  if (Keys keys = group_keys(frame, arrangement); !keys.empty()) {
    return {keys.back(), {keys.begin(), keys.end() - 1}, needed_beside(keys, all)};
  }
  const auto kind_of = [&](const Series& key) {
    return glossary.in_family(family_name, key.column()).kind;
  };
  // A size that only follows from the device or the type, as a default does, is not a sweep.
  const Keys categories = category_keys(frame, problem);
  Roles roles{most_varied(needed_beside(categories, problem), 2)};
  if (roles.along == nullptr) {
    const auto is_tuning = [&](const Series& key) { return kind_of(key) == Kind::tuning; };
    roles.along = most_varied(keys_where(needed_beside(categories, all), is_tuning), 3);
  }
  if (roles.along == nullptr && needs_x_axis) {
    roles.along = most_varied(needed_beside({}, all), 2);
  }
  const Keys with_x = roles.along != nullptr ? joined(categories, {roles.along}) : categories;
  roles.apart = joined(categories, needed_beside(with_x, all));
  if (group_rows(rows, roles.apart).size() >
      (roles.along != nullptr ? readable_curves : readable_bars)) {
    const auto pooled = std::ranges::stable_partition(roles.apart, [&](const Series* key) {
      return kind_of(*key) == Kind::label || kind_of(*key) == Kind::problem ||
             std::ranges::count(categories, key) > 0;
    });
    roles.pooled = {pooled.begin(), pooled.end()};
    roles.apart.erase(pooled.begin(), pooled.end());
  }
  const std::vector<Rows> series = group_rows(rows, roles.apart);
  roles.unlabelled = keys_where(problem, [&](const Series& key) {
    return key.column().numeric && &key != roles.along && is_set_in_all_rows(key) &&
           key.varies(rows) && std::ranges::count(roles.apart, &key) == 0 &&
           std::ranges::none_of(series, [&](const Rows& one) { return key.varies(one); });
  });
  return roles;
}

Rows longest_sweep(const Frame& frame) {
  Rows longest = frame.all_rows();
  std::pair<bool, std::size_t> most{false, 2};
  for (const Series& series : frame.columns) {
    if (series.column().kind == Kind::problem && series.column().numeric) {
      Rows rows = frame.all_rows();
      std::erase_if(rows, [&](RowIndex row) { return !series.has(row); });
      const std::pair priority{frame[column::bandwidth].has_any(rows) ||
                                   frame[column::throughput].has_any(rows),
                               series.distinct(rows).size()};
      if (priority.second > 2 && priority > most) {
        most = priority;
        longest = std::move(rows);
      }
    }
  }
  return longest;
}

const Series& plotted_column(const Frame& frame, const Glossary& glossary,
                             const Arrangement& arrangement) {
  if (arrangement.selection.empty()) {
    const Series& headline = headline_of(frame, glossary, frame.all_rows());
    return headline.name().empty() ? frame.require(column::time) : headline;
  }
  const Series& series = frame.require(arrangement.selection.front());
  if (series.holds<std::string>() && arrangement.aggregation != Aggregation::count) {
    throw UsageError("--select {}: it holds text, and a plot needs numbers", series.name());
  }
  return series;
}

} // namespace gbench::analyze
