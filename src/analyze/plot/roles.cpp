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

const Series* most_varied(const Keys& candidates) {
  const Series* best = nullptr;
  for (const Series* series : candidates) {
    const auto count = [](const Series* one) {
      return std::ranges::count_if(one->levels(), is_set);
    };
    const bool is_full = std::ranges::all_of(series->levels(), is_set);
    if (series->column().numeric && is_full && series->name() != column::device &&
        count(series) > (best == nullptr ? 1 : count(best))) {
      best = series;
    }
  }
  return best;
}

} // namespace

Roles find_roles(const Frame& frame, const Glossary& glossary, const Arrangement& arrangement) {
  const std::string family_name = frame[family].text(0);
  const Keys names{&frame[column::name], &frame[column::metric]};
  const Keys all = joined(joined(names, problem_keys(frame, glossary, family_name)),
                          setup_keys(frame, glossary, family_name));
  const auto needed_beside = [&](const Keys& keys) {
    return telling_apart(group_rows(frame.all_rows(), keys), all);
  };
  if (Keys keys = group_keys(frame, arrangement); !keys.empty()) {
    return {keys.back(), {keys.begin(), keys.end() - 1}, needed_beside(keys)};
  }
  const Keys swept = needed_beside({});
  Roles roles{most_varied(swept)};
  Keys problems = swept;
  std::erase_if(problems, [](const Series* key) { return key->column().kind != Kind::problem; });
  if (const Series* size = most_varied(problems); size != nullptr && size->levels().size() > 2) {
    roles.along = size;
  }
  roles.apart = roles.along != nullptr ? needed_beside({roles.along}) : swept;
  if (names.front()->varies(frame.all_rows()) &&
      std::ranges::count(roles.apart, names.front()) == 0) {
    roles.apart.insert(roles.apart.begin(), names.front());
  }
  if (group_rows(frame.all_rows(), roles.apart).size() >
      (roles.along != nullptr ? readable_curves : readable_bars)) {
    const auto pooled = std::ranges::stable_partition(roles.apart, [&](const Series* key) {
      const Kind kind = glossary.in_family(family_name, key->column()).kind;
      return kind == Kind::label || kind == Kind::problem;
    });
    roles.pooled = {pooled.begin(), pooled.end()};
    roles.apart.erase(pooled.begin(), pooled.end());
  }
  return roles;
}

Rows longest_sweep(const Frame& frame) {
  Rows longest = frame.all_rows();
  std::pair<bool, std::size_t> most{false, 2};
  for (const Series& series : frame.columns) {
    if (series.column().kind == Kind::problem && series.column().numeric) {
      Rows rows = frame.all_rows();
      std::erase_if(rows, [&](RowIndex row) { return !series.has(row); });
      const std::pair merit{frame[column::bandwidth].has_any(rows) ||
                                frame[column::throughput].has_any(rows),
                            series.distinct(rows).size()};
      if (merit.second > 2 && merit > most) {
        most = merit;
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
