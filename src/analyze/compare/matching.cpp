#include "analyze/compare/matching.hpp"

#include "analyze/meaning.hpp"
#include "results/nvbench/nvbench.hpp"

#include <algorithm>
#include <set>

namespace gbench::analyze {
namespace {

class Matcher {
public:
  Matcher(const Frame& frame, const Glossary& glossary, const Keys& by)
      : frame_(frame), glossary_(glossary), states_(frame[column::status]), by_(by),
        is_new_(frame.size), has_time_(frame.size) {
    const Series& time = frame[column::time];
    for (const RowIndex row : ok_rows(frame)) {
      has_time_[row] = time.number(row) > 0;
    }
  }

  void add(const Both<Rows>& sides) {
    for (const RowIndex row : sides[1]) {
      is_new_[row] = true;
    }
    // Two jobs seldom get the same nodes. Each side's hosts then count as its repeats.
    const Both<std::vector<Value>> hosts{frame_[column::host].distinct(sides[0]),
                                         frame_[column::host].distinct(sides[1])};
    pools_hosts_ = hosts[0].empty() || hosts[1].empty() ||
                   (!std::ranges::includes(hosts[0], hosts[1], precedes) &&
                    !std::ranges::includes(hosts[1], hosts[0], precedes));
    Rows rows = sides[0];
    rows.insert(rows.end(), sides[1].begin(), sides[1].end());
    Keys names = in_both({&frame_[family], &frame_[column::name], &frame_[column::metric]}, sides);
    if (std::ranges::any_of(by_, [](const Series* key) {
          return key->name() == column::name || key->name() == column::metric ||
                 key->name() == column::benchmark || key->name() == family;
        })) {
      drop_keys_set_by_the_side(names, sides);
    }
    used_.insert(names.begin(), names.end());
    for (const Rows& kernel : group_rows(std::move(rows), names)) {
      match_kernel(kernel);
    }
  }

  /// Everything goes back into the order of the files.
  Matching result() && {
    std::ranges::sort(result_.matches, {}, [](const Both<Rows>& match) {
      return std::pair{match[0].front(), match[1].front()};
    });
    for (Both<Rows>* lists : {&result_.unmatched, &result_.skipped}) {
      std::ranges::for_each(*lists, std::ranges::sort);
    }
    std::ranges::sort(result_.broken);
    std::ranges::sort(result_.newly_skipped);
    used_.insert(by_.begin(), by_.end());
    Keys candidates = by_;
    candidates.insert(candidates.end(),
                      {&frame_[family], &frame_[column::name], &frame_[column::metric]});
    for (const Keys& more :
         {problem_keys(frame_, glossary_, ""), setup_keys(frame_, glossary_, "")}) {
      candidates.insert(candidates.end(), more.begin(), more.end());
    }
    std::ranges::copy_if(candidates, std::back_inserter(result_.keys),
                         [&](const Series* key) { return used_.erase(key) > 0; });
    return std::move(result_);
  }

private:
  [[nodiscard]] Both<Rows> by_side(const Rows& rows) const {
    Both<Rows> sides;
    for (const RowIndex row : rows) {
      sides.at(is_new_[row] ? 1 : 0).push_back(row);
    }
    return sides;
  }

  /// With --by, a key that has one value on one side and another on the other is what is compared,
  /// or follows from it, as a default size does from the type.
  static void drop_keys_set_by_the_side(Keys& keys, const Both<Rows>& sides) {
    std::erase_if(keys, [&](const Series* key) {
      return !sides[0].empty() && !sides[1].empty() && !key->varies(sides[0]) &&
             !key->varies(sides[1]) && !key->same(sides[0].front(), sides[1].front());
    });
  }

  /// A column that one side has no value for cannot be matched on.
  static Keys in_both(Keys keys, const Both<Rows>& sides) {
    std::erase_if(keys, [&](const Series* key) {
      return std::ranges::any_of(
                 sides, [&](const Rows& rows) { return !rows.empty() && !key->has_any(rows); }) ||
             (!key->has_any(sides[0]) && !key->has_any(sides[1]));
    });
    return keys;
  }

  /// Between two of gbench's own runs, text that one lacks is a difference too: it names no
  /// --input.
  [[nodiscard]] Keys matched_on(Keys problem, const Both<Rows>& sides) const {
    const Series& versions = frame_["gbench-version"];
    const bool both_own = versions.has_any(sides[0]) && versions.has_any(sides[1]);
    std::erase_if(problem, [&](const Series* key) {
      const bool is_own_text = both_own && key->holds<std::string>() &&
                               (key->has_any(sides[0]) || key->has_any(sides[1]));
      return !is_own_text && in_both({key}, sides).empty();
    });
    return problem;
  }

  void match_kernel(const Rows& rows) {
    const Series& families = frame_[family];
    const std::string family_name =
        families.text(families.has(rows.front()) ? rows.front() : rows.back());
    Keys others = problem_keys(frame_, glossary_, family_name);
    Keys problem = matched_on(others, by_side(rows));
    if (std::ranges::find_first_of(others, by_) != others.end()) {
      drop_keys_set_by_the_side(problem, by_side(rows));
    }
    used_.insert(problem.begin(), problem.end());
    std::erase_if(others, [&](const Series* key) { return std::ranges::count(problem, key) > 0; });
    others.insert(others.begin(), &frame_[column::metric]);
    std::ranges::copy(setup_keys(frame_, glossary_, family_name), std::back_inserter(others));
    std::erase_if(others, [&](const Series* key) {
      return !key->varies(rows) || (pools_hosts_ && (key->name() == column::host ||
                                                     key->name() == column::device_address));
    });
    for (const Rows& same_problem : group_rows(rows, problem)) {
      const Both<Rows> sides = by_side(same_problem);
      const Keys needed = has_trials_ ? distinguishing_keys({without_trials(frame_, sides[0]),
                                                             without_trials(frame_, sides[1])},
                                                            others)
                                      : distinguishing_keys({sides.begin(), sides.end()}, others);
      used_.insert(needed.begin(), needed.end());
      Keys shared = in_both(needed, sides);
      // An implementation with nothing to tune is compared with the other's default and with its
      // best setting.
      std::erase_if(shared, [&](const Series* key) {
        return !by_.empty() && key->name() == column::variant &&
               (!key->varies(sides[0]) || !key->varies(sides[1]));
      });
      for (const Rows& same_setup : group_rows(same_problem, shared)) {
        const auto [reference, candidate] = by_side(same_setup);
        pair_up({group_rows(reference, needed), group_rows(candidate, needed)});
      }
    }
  }

  [[nodiscard]] Rows with_status(Rows rows, const std::string& state) const {
    std::erase_if(rows, [&](RowIndex row) { return has_time_[row] || states_.text(row) != state; });
    return rows;
  }

  void find_losses(const Both<std::vector<Rows>>& points) {
    const auto has_time = [&](RowIndex row) { return has_time_[row]; };
    for (const Rows& rows : points[1]) {
      if (std::ranges::all_of(rows, has_time)) {
        continue;
      }
      Rows before;
      for (const Rows& point : points[0]) {
        before.insert(before.end(), point.begin(), point.end());
      }
      const bool had_time = std::ranges::any_of(before, has_time);
      const Rows wrong = with_status(rows, status::wrong);
      const Rows failed = with_status(rows, status::failed);
      const bool fails_more =
          failed.size() * before.size() > with_status(before, status::failed).size() * rows.size();
      if (!wrong.empty() || (had_time && fails_more)) {
        result_.broken.push_back(wrong.empty() ? failed.front() : wrong.front());
      } else if (had_time && std::ranges::none_of(rows, has_time)) {
        result_.newly_skipped.push_back(rows.front());
      }
    }
  }

  /// A side has several points here only if the other lacks the column in which they differ, as
  /// `vendor` lacks a block size. Its one point is then compared with each of them.
  void pair_up(const Both<std::vector<Rows>>& points) {
    find_losses(points);
    const bool pairs = std::min(points[0].size(), points[1].size()) == 1;
    const bool one_to_one = pairs && points[0].size() == points[1].size();
    Both<std::vector<Rows>> timed;
    bool is_listed = false;
    for (const std::size_t side : {1U, 0U}) {
      for (Rows rows : points.at(side)) {
        const auto untimed =
            std::ranges::find_if(rows, [&](RowIndex row) { return !has_time_[row]; });
        if (untimed != rows.end() && !(std::exchange(is_listed, true) && one_to_one)) {
          result_.skipped.at(side).push_back(*untimed);
        }
        std::erase_if(rows, [&](RowIndex row) { return !has_time_[row]; });
        if (!rows.empty() && !pairs) {
          result_.unmatched.at(side).push_back(rows.front());
        } else if (!rows.empty()) {
          timed.at(side).push_back(std::move(rows));
        }
      }
    }
    for (const Rows& reference : timed[0]) {
      for (const Rows& candidate : timed[1]) {
        result_.matches.push_back({reference, candidate});
      }
    }
  }

  const Frame& frame_;
  const Glossary& glossary_;
  const Series& states_;
  const Keys& by_;
  std::vector<bool> is_new_;
  std::vector<bool> has_time_;
  bool pools_hosts_ = false;
  bool has_trials_ = frame_.find(column::variant) != nullptr;
  std::set<const Series*> used_;
  Matching result_;
};

} // namespace

void align_with_nvbench(Frame& frame, RowIndex first_new, const Glossary& glossary) {
  const Rows rows = frame.all_rows();
  const Series families = frame[family];
  if (families.has_any(std::span(rows).first(first_new)) ==
      families.has_any(std::span(rows).subspan(first_new))) {
    return;
  }
  std::vector<Value> names;
  std::vector<Value> caches;
  for (const RowIndex row : rows) {
    caches.push_back(families.has(row) ? frame["cache"].at(row) : Value{"cold"});
    names.emplace_back(gbench::nvbench::benchmark_name(
        glossary.benchmark(frame[column::benchmark].text(row)),
        [&](const std::string& column) { return frame[column].at(row); }));
  }
  frame.set(Series::of_values({column::name, Kind::label}, std::move(names)));
  frame.set(Series::of_values({"cache", Kind::measuring}, std::move(caches)));
  std::vector<Series> axes;
  for (const Series& option : frame.columns) {
    const std::string& title = glossary.in_family("", option.column()).nvbench_axis;
    const Series* axis = title.empty() ? nullptr : frame.find_in_any_case(title);
    if (axis != nullptr && axis != &option) {
      std::vector<Value> values;
      for (const RowIndex row : rows) {
        values.push_back(axis->has(row) ? axis->at(row) : option.at(row));
      }
      axes.push_back(Series::of_values(axis->column(), std::move(values)));
    }
  }
  for (Series& axis : axes) {
    frame.set(std::move(axis));
  }
}

Matching match(const Frame& frame, const std::vector<Both<Rows>>& sides, const Glossary& glossary,
               const Keys& by) {
  Matcher matcher(frame, glossary, by);
  for (const Both<Rows>& both : sides) {
    matcher.add(both);
  }
  return std::move(matcher).result();
}

RowIndex row_for(const Series& key, const Both<Rows>& match) {
  return key.has(match[1].front()) ? match[1].front() : match[0].front();
}

std::string missing_time_reason(const Frame& frame, RowIndex row) {
  const std::string state = frame[column::status].text(row);
  const std::string reason = frame[column::reason].text(row);
  return (state.empty() || state == status::ok ? "no time" : state) +
         (reason.empty() ? "" : " (" + reason + ")");
}

} // namespace gbench::analyze
