#include "analyze/history/trends.hpp"

#include "analyze/aggregate.hpp"
#include "analyze/compare/wording.hpp"
#include "analyze/plot/axes.hpp"
#include "analyze/report/html_page.hpp"
#include "analyze/report/svg.hpp"
#include "analyze/warnings.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace gbench::analyze {
namespace {

std::string trend_name(const History& history, const Trend& trend) {
  return history.name_of(trend.rows.front()) + (trend.measure == "batch" ? ", in batches" : "");
}

/// Names the run at that place of the trend.
std::string run_text(const History& history, const Trend& trend, std::size_t place) {
  return history.describe_run(trend.rows[place]) +
         (is_set(trend.warnings[place]) ? " (with a warning)" : "");
}

void print_steps(const History& history, Page& page) {
  std::vector<std::pair<std::size_t, Grid::Line>> lines;
  for (const Trend& trend : history.trends) {
    for (const Step& step : trend.steps) {
      const Style style = step.change.fraction() > 0 ? Style::bad : Style::good;
      lines.emplace_back(
          trend.runs[step.first],
          Grid::Line{{trend_name(history, trend), human_seconds(step.change.times[0]),
                      human_seconds(step.change.times[1]), percent_text(step.change.fraction()),
                      run_text(history, trend, step.first)},
                     step.is_latest ? style : Style::plain,
                     3});
    }
  }
  std::ranges::stable_sort(lines, {}, [](const auto& line) { return line.first; });
  if (!lines.empty()) {
    page.grid({{{"case"}, {"before", true}, {"after", true}, {"change", true}, {"first run"}},
               [&](const Grid::Visitor& visit) {
                 std::ranges::for_each(lines, visit, [](const auto& line) { return line.second; });
               }});
  }
}

void print_lists(const History& history, Page& page) {
  if (const Names broken = broken_cases(history); !broken.empty()) {
    page.list("Wrong or failed in the latest run", broken, Style::bad);
  }
  if (const Names unconfirmed = unconfirmed_cases(history); !unconfirmed.empty()) {
    page.list("UNSURE until more runs confirm it", unconfirmed, Style::doubtful);
  }
  if (const Names warnings = warned_runs(history); !warnings.empty()) {
    page.list("Warnings", warnings, Style::doubtful);
  }
}

Axis run_axis(const History& history) {
  constexpr std::size_t most_ticks = 5;
  const std::size_t runs = history.runs.size();
  Axis axis{.label = "run", .low = -0.5, .high = static_cast<double>(runs) - 0.5};
  const std::size_t ticks = std::min(runs, most_ticks);
  for (std::size_t tick = 0; tick < ticks; ++tick) {
    const std::size_t run = tick * (runs - 1) / (ticks - 1);
    const std::string date = history.frame[column::date].text(history.runs[run]);
    const fs::path file = history.frame[column::file].text(history.runs[run]);
    axis.ticks.push_back(
        {static_cast<double>(run),
         date.empty() ? file.stem().string() : date.substr(0, date.find_first_of("T "))});
  }
  return axis;
}

Chart chart_of(const History& history, const Trend& trend, const Axis& runs) {
  const auto [least, most] = std::ranges::minmax(trend.times);
  const double factor = least < 1e-3 ? 1e6 : 1e3;
  // A step of a few percent would vanish on an axis that starts at zero.
  const double margin = std::max((most - least) / 10, most / 100);
  Chart chart{.title = trend_name(history, trend),
              .x = runs,
              .y = fixed_axis(factor * std::max(least - margin, 0.0), factor * (most + margin)),
              .curves = {{"each run"}, {"level"}}};
  chart.y.label = least < 1e-3 ? "time (µs)" : "time (ms)";
  const auto place_of = [&](std::size_t index) { return static_cast<double>(trend.runs[index]); };
  for (std::size_t index = 0; index < trend.times.size(); ++index) {
    chart.curves[0].points.emplace_back(place_of(index), factor * trend.times[index]);
  }
  Names notes;
  std::size_t first = 0;
  const auto add_level = [&](std::size_t end) {
    const auto times = std::span(trend.times).subspan(first, end - first);
    const double level = factor * aggregate({times.begin(), times.end()}, Aggregation::median);
    chart.curves[1].points.insert(chart.curves[1].points.end(),
                                  {{place_of(first), level}, {place_of(end - 1), level}});
    first = end;
  };
  for (const Step& step : trend.steps) {
    add_level(step.first);
    notes.push_back(fmt::format("{} at {}", percent_text(step.change.fraction()),
                                run_text(history, trend, step.first)));
  }
  add_level(trend.times.size());
  chart.subtitle = notes.empty() ? "no step" : join(notes, "; ");
  return chart;
}

} // namespace

std::string history_verdict(const History& history) {
  std::size_t steps = 0;
  std::size_t too_short = 0;
  for (const Trend& trend : history.trends) {
    steps += trend.steps.size();
    too_short += trend.measure != "batch" && trend.times.size() < fewest_runs_for_step ? 1U : 0U;
  }
  const std::string scope = fmt::format("{} case{} over {} runs", history.cases,
                                        history.cases == 1 ? "" : "s", history.runs.size());
  if (history.runs.size() < fewest_runs_for_step && history.broken.empty()) {
    return fmt::format("UNSURE: {}, and a step shows only in {} or more", scope,
                       fewest_runs_for_step);
  }
  std::string text =
      fmt::format("{}: {} step{} in {}", history.has_regression() ? "Regression" : "No regression",
                  steps, steps == 1 ? "" : "s", scope);
  const auto add = [&](auto count, std::string_view what) {
    text += count > 0 ? fmt::format("; {} {}", count, what) : "";
  };
  add(std::ranges::count_if(history.trends, &Trend::ends_slower), "now slower than before");
  add(history.broken.size(), "wrong or failed");
  add(history.retired_cases, "no longer run");
  add(too_short, "with too few runs to judge");
  return text;
}

Names broken_cases(const History& history) {
  Names lines;
  for (const RowIndex row : history.broken) {
    lines.push_back(fmt::format("{}: {}, at {}", history.name_of(row),
                                missing_time_reason(history.frame, row),
                                history.describe_run(row)));
  }
  return lines;
}

Names unconfirmed_cases(const History& history) {
  Names lines;
  for (const Trend& trend : history.trends) {
    if (trend.unconfirmed) {
      lines.push_back(fmt::format("{}: {} in its latest run, {}", trend_name(history, trend),
                                  percent_text(trend.unconfirmed->fraction()),
                                  run_text(history, trend, trend.rows.size() - 1)));
    }
  }
  return lines;
}

Names warned_runs(const History& history) {
  constexpr std::size_t most_spans = 8;
  Names lines;
  for (const auto& [text, rows] : warnings_in(history.frame, history.frame.all_rows())) {
    std::set<std::size_t> runs;
    for (const RowIndex row : rows) {
      runs.insert(history.run_of(row));
    }
    // Runs in a row are named by their first and last.
    Names spans;
    for (const std::size_t run : runs) {
      if (!runs.contains(run - 1)) {
        spans.push_back(history.describe_run(history.runs[run]));
      } else if (!runs.contains(run + 1)) {
        spans.back() += " to " + history.describe_run(history.runs[run]);
      }
    }
    if (spans.size() > most_spans) {
      spans.erase(spans.begin(), spans.end() - most_spans);
      spans.insert(spans.begin(), "...");
    }
    lines.push_back(fmt::format("{}, in {} of {} runs: {}", text, runs.size(), history.runs.size(),
                                join(spans, "; ")));
  }
  return lines;
}

void print_history(const History& history, Page& page) {
  print_steps(history, page);
  print_lists(history, page);
  page.paragraph(history_verdict(history), history.has_regression() ? Style::bad : Style::strong);
}

std::string history_page(const History& history) {
  // Beyond this many points a browser is slow to open the page.
  constexpr std::size_t most_points = 100'000;
  HtmlPage page;
  page.paragraph(history_verdict(history), history.has_regression() ? Style::bad : Style::strong);
  print_steps(history, page);
  print_lists(history, page);
  std::vector<const Trend*> trends;
  for (const Trend& trend : history.trends) {
    if (trend.measure != "batch" || !trend.steps.empty()) {
      trends.push_back(&trend);
    }
  }
  std::ranges::stable_partition(trends, [](const Trend* trend) { return !trend->steps.empty(); });
  page.title("Trends");
  const Axis runs = run_axis(history);
  std::size_t points = 0;
  for (auto trend = trends.begin(); trend != trends.end(); ++trend) {
    if (points > most_points) {
      page.paragraph(
          fmt::format("{} more cases are not drawn; --filter chooses", trends.end() - trend),
          Style::faint);
      break;
    }
    const Chart chart = chart_of(history, **trend, runs);
    page.figure(chart.title, chart.subtitle, svg_of(chart));
    // A chart's axes weigh as much as some points.
    points += (*trend)->times.size() + 100;
  }
  return page.document("gbench history");
}

} // namespace gbench::analyze
