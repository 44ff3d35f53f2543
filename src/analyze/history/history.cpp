#include "analyze/history/history.hpp"

#include "analyze/aggregate.hpp"
#include "analyze/history/run_order.hpp"
#include "analyze/meaning.hpp"
#include "analyze/warnings.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

const std::string single_measure = "single";

/// Returns the shortest level that consecutive spikes would make by chance in under one command of
/// 300.
std::size_t runs_beyond_chance(std::size_t least, double spike_chance, double places) {
  constexpr std::size_t most = 10;
  std::size_t runs = least;
  while (runs < most && places * std::pow(spike_chance, runs) > usual_false_alarm_chance / 3) {
    ++runs;
  }
  return runs;
}

/// A change of a kernel shows in its batches too, and is one finding.
void drop_duplicate_batch_steps(const Trend& single, Trend& batch) {
  std::erase_if(batch.steps, [&](const Step& step) {
    return std::ranges::any_of(single.steps, [&](const Step& other) {
      const auto distance = static_cast<std::ptrdiff_t>(batch.runs[step.first]) -
                            static_cast<std::ptrdiff_t>(single.runs[other.first]);
      return std::abs(distance) <= 2 &&
             (step.change.fraction() > 0) == (other.change.fraction() > 0);
    });
  });
  if (single.unconfirmed) {
    batch.unconfirmed.reset();
  }
}

} // namespace

History::History(const Frame& standardized, const Glossary& glossary, double threshold)
    : frame(standardized) {
  std::vector<double> numbers(frame.size);
  for (const Rows& rows : runs_in_order(frame)) {
    for (const RowIndex row : rows) {
      numbers[row] = static_cast<double>(runs.size());
    }
    runs.push_back(rows.front());
  }
  run_numbers_ = {{"run"}, std::move(numbers)};

  // Another implementation or model of device has a history of its own. Hosts and tuning may change
  // from run to run, and count only where they tell one run's rows apart.
  const Keys kernel_keys{&frame[family],          &frame[column::name],
                         &frame[column::metric],  &frame[column::benchmark],
                         &frame[column::backend], &frame[column::device_name]};
  std::set<const Series*> used(kernel_keys.begin(), kernel_keys.end());
  std::vector<Rows> all_cases;
  for (const Rows& kernel : group_rows(frame.all_rows(), kernel_keys)) {
    const std::string kind = frame[family].text(kernel.front());
    const Keys problem = problem_keys(frame, glossary, kind);
    const Keys setup = setup_keys(frame, glossary, kind);
    used.insert(problem.begin(), problem.end());
    for (const Rows& rows : group_rows(kernel, problem)) {
      const Keys needed = keys_within_runs(rows, setup);
      used.insert(needed.begin(), needed.end());
      std::ranges::move(group_rows(rows, needed), std::back_inserter(all_cases));
    }
  }
  std::ranges::sort(all_cases, {}, [](const Rows& rows) { return rows.front(); });
  const double first_recent = first_recent_run(all_cases);
  Rows one_of_each;
  for (const Rows& rows : all_cases) {
    one_of_each.push_back(rows.front());
    add_case(rows, first_recent);
  }
  cases = all_cases.size();

  Keys candidates(kernel_keys.begin(), kernel_keys.begin() + 3);
  for (const Keys& more : {problem_keys(frame, glossary, ""), setup_keys(frame, glossary, "")}) {
    candidates.insert(candidates.end(), more.begin(), more.end());
  }
  std::ranges::copy_if(candidates, std::back_inserter(keys_), [&](const Series* key) {
    return used.erase(key) > 0 && key->has_any(one_of_each);
  });
  names_ = std::make_unique<CaseNames>(frame, std::vector<Rows>{one_of_each}, keys_);
  for (const Series& series : frame.columns) {
    if (series.name().starts_with(column::tag_prefix)) {
      tags_.push_back(&series);
    }
  }
  find_all_steps(threshold);
}

Keys History::keys_within_runs(const Rows& rows, Keys setup) const {
  const std::vector<Rows> by_run = group_rows(without_trials(frame, rows), {&run_numbers_});
  // A job that gets other nodes each night has no history for any of them, so they are pooled.
  std::size_t most_hosts = 0;
  const Series& hosts = frame[column::host];
  for (const Rows& run : hosts.varies(rows) ? by_run : std::vector<Rows>{}) {
    most_hosts = std::max(most_hosts, group_rows(run, {&hosts}).size());
  }
  if (most_hosts > 1 && group_rows(rows, {&hosts}).size() > 2 * most_hosts) {
    std::erase_if(setup, [](const Series* key) {
      return key->name() == column::host || key->name() == column::device_address;
    });
  }
  return distinguishing_keys(by_run, setup);
}

/// A night may have a run for each of several benchmarks, so a case need not be in every run. It is
/// retired once it has missed three of its turns.
double History::first_recent_run(const std::vector<Rows>& all_cases) const {
  constexpr double turns = 3;
  double longest_turn = 1;
  for (const Rows& rows : all_cases) {
    const std::vector<Value> own = run_numbers_.distinct(rows);
    std::vector<double> gaps;
    for (std::size_t index = 1; index < own.size(); ++index) {
      gaps.push_back(to_number(own[index]) - to_number(own[index - 1]));
    }
    longest_turn = std::max(longest_turn, gaps.size() < 2 ? 1 : lower_median(gaps));
  }
  return static_cast<double>(runs.size()) - (turns * longest_turn);
}

void History::add_case(const Rows& rows, double first_recent) {
  const Series& states = frame[column::status];
  const auto is_ok = [&](RowIndex row) {
    return !states.has(row) || states.text(row) == status::ok;
  };
  std::vector<Rows> by_run = group_rows(rows, {&run_numbers_});
  const Rows latest = by_run.back();
  const bool is_retired = run_numbers_.number(latest.front()) < first_recent;
  retired_cases += is_retired ? 1 : 0;
  for (Rows& run : by_run) {
    std::erase_if(run, std::not_fn(is_ok));
  }
  const bool was_ok =
      std::any_of(by_run.begin(), by_run.end() - 1, [](const Rows& run) { return !run.empty(); });
  if (const auto bad = std::ranges::find_if(latest,
                                            [&](RowIndex row) {
                                              return states.text(row) == status::wrong ||
                                                     (was_ok && states.text(row) == status::failed);
                                            });
      bad != latest.end() && !is_retired) {
    broken.push_back(*bad);
  }

  const Series& warnings = frame[column::warnings];
  const Series& medians = frame[column::median_time];
  const bool has_medians = std::ranges::all_of(
      by_run, [&](const Rows& run) { return run.empty() || medians.has_any(run); });
  for (const auto& [measure, times] :
       {std::pair{single_measure, has_medians ? &medians : &frame[column::time]},
        {"batch", &frame[column::batch_time]}}) {
    Trend trend{.measure = measure, .is_retired = is_retired};
    for (const Rows& run : by_run) {
      if (const double time = median_of(*times, run); time > 0 && std::isfinite(time)) {
        trend.runs.push_back(run_of(run.front()));
        trend.rows.push_back(run.front());
        trend.times.push_back(time);
        trend.warnings.push_back(warnings.has_any(run) ? warnings_cell(frame, run) : Value{});
      }
    }
    if (trend.times.empty()) {
      return;
    }
    trends.push_back(std::move(trend));
  }
}

void History::find_all_steps(double threshold) {
  const NoiseFloors floors(frame);
  std::vector<NoiseFloor> floor_of_trend;
  struct Counts {
    double trends = 0;
    double times = 0;
    double spikes = 0;
  };
  // A host's runs are disturbed far more often than a GPU's.
  std::map<bool, Counts> by_timing;
  double places = 0;
  for (const Trend& trend : trends) {
    const NoiseFloor floor =
        floor_of_trend.emplace_back(floors.of(trend.rows, lower_median(trend.times)));
    Counts& counts = by_timing[floor.is_host_timed];
    const double least_spike = std::max(threshold, floor.is_host_timed ? 0 : 3 * floor.deviation);
    counts.trends += 1;
    counts.times += static_cast<double>(trend.times.size());
    counts.spikes += static_cast<double>(count_spikes(trend.times, least_spike));
    places += static_cast<double>(trend.times.size());
  }
  // A step may be at any place, and a level may have any of several lengths.
  constexpr double lengths = 4;
  const Confidence confidence(usual_false_alarm_chance, lengths * places);
  for (std::size_t index = 0; index < trends.size(); ++index) {
    Trend& trend = trends[index];
    const NoiseFloor floor = floor_of_trend[index];
    const Counts& counts = by_timing[floor.is_host_timed];
    StepRules rules{confidence, threshold};
    rules.inner_runs =
        runs_beyond_chance(rules.inner_runs, counts.spikes / counts.times, counts.times);
    rules.outer_runs =
        runs_beyond_chance(rules.outer_runs, counts.spikes / counts.times, counts.trends);
    trend.steps = find_steps(trend.times, floor, rules);
    if (!trend.is_retired) {
      trend.unconfirmed = unconfirmed_step(trend.times, trend.steps, floor, rules);
    }
    if (trend.measure != single_measure) {
      drop_duplicate_batch_steps(trends[index - 1], trend);
    }
  }
}

bool History::has_regression() const {
  return !broken.empty() || std::ranges::any_of(trends, &Trend::ends_slower);
}

std::string History::tags_of(RowIndex row) const {
  Names tags;
  for (const Series* tag : tags_) {
    if (tag->has(row)) {
      tags.push_back(tag->name().substr(column::tag_prefix.size()) + "=" + tag->text(row));
    }
  }
  return join(tags, " ");
}

std::string History::describe_run(RowIndex row) const {
  Names parts{frame[column::date].text(row), frame[column::file].text(row), tags_of(row)};
  std::erase(parts, "");
  return join(parts, ", ");
}

Frame History::step_table(bool with_warnings) const {
  std::vector<std::pair<const Trend*, const Step*>> steps;
  for (const Trend& trend : trends) {
    for (const Step& step : trend.steps) {
      steps.emplace_back(&trend, &step);
    }
  }
  std::ranges::stable_sort(steps, {},
                           [](const auto& one) { return one.first->runs[one.second->first]; });
  Rows rows;
  std::map<std::string, std::vector<Value>> cells;
  for (const auto& [trend, step] : steps) {
    rows.push_back(trend->rows[step->first]);
    cells["case"].emplace_back(name_of(rows.back()));
    cells["measure"].emplace_back(trend->measure);
    cells["time-before"].emplace_back(step->change.times[0]);
    cells["time-after"].emplace_back(step->change.times[1]);
    cells["change"].emplace_back(step->change.fraction());
    cells["is-latest"].emplace_back(step->is_latest);
    cells[column::warnings].push_back(trend->warnings[step->first]);
  }
  Frame table{rows.size()};
  const auto add = [&](const Column& column) {
    table.set(Series::of_values(column, cells[column.name]));
  };
  for (const std::string& name : {column::date, column::file}) {
    table.set(frame[name].take(rows).declared_as({name, Kind::context}));
  }
  for (const Series* tag : tags_) {
    table.set(tag->take(rows));
  }
  add({"case", Kind::label});
  add({"measure", Kind::label});
  add({.name = "time-before", .numeric = true, .unit = Unit::seconds});
  add({.name = "time-after", .numeric = true, .unit = Unit::seconds});
  add({.name = "change", .numeric = true, .unit = Unit::fraction});
  add({.name = "is-latest", .is_switch = true});
  for (const Series* key : keys_) {
    table.set(key->take(rows));
  }
  if (with_warnings) {
    add({column::warnings, Kind::context});
  }
  return table;
}

} // namespace gbench::analyze
