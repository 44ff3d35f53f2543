#include "analyze/compare/comparison.hpp"
#include "analyze/compare/records.hpp"
#include "analyze/frame_output.hpp"
#include "analyze/meaning.hpp"
#include "base/console.hpp"
#include "base/text.hpp"
#include "results/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

using Line = Measure::Line;

std::string summary_of(const Measure& measure) {
  Names counts;
  for (const Verdict verdict : {Verdict::same, Verdict::unsure, Verdict::fast, Verdict::slow}) {
    counts.push_back(fmt::format("{} {}", measure.count(verdict),
                                 verdict_names[static_cast<std::size_t>(verdict)]));
  }
  return fmt::format("{} matched: {}; geometric mean of new / ref {:.4f}", measure.lines.size(),
                     join(counts, ", "), measure.mean_ratio());
}

std::string text_of(const Difference& difference) {
  constexpr std::size_t most = 3;
  Both<std::string> sides;
  std::ranges::transform(difference.values, sides.begin(), [&](const std::vector<Value>& values) {
    Names texts;
    for (const Value& value : std::span(values).first(std::min(values.size(), most))) {
      texts.push_back(to_text(value));
    }
    return values.empty() ? "none" : join(texts, " / ") + (values.size() > most ? " / ..." : "");
  });
  return fmt::format("{} {} → {}", difference.column, sides[0], sides[1]);
}

Names differences_of(const Comparison& comparison) {
  Names texts;
  std::ranges::transform(comparison.differences, std::back_inserter(texts), text_of);
  return texts;
}

struct Listing {
  std::string caption;
  Names items;
  Style style = Style::plain;
};

/// What was not compared, with no more than `most` items in a list.
std::vector<Listing> leftovers_of(const Comparison& comparison, std::size_t most) {
  const Matching& matching = comparison.matching;
  Keys keys = matching.keys;
  std::erase_if(keys, [](const Series* key) {
    return key->levels().size() == 1 && key->name() != column::name;
  });
  std::vector<Listing> lists;
  Listing skipped{fmt::format("{} skipped, failed or wrong",
                              matching.skipped[0].size() + matching.skipped[1].size()),
                  {},
                  Style::doubtful};
  for (const std::size_t side : {0U, 1U}) {
    const Rows& unmatched = matching.unmatched.at(side);
    Listing& list = lists.emplace_back(Listing{
        fmt::format("{} unmatched, only in {}", unmatched.size(), side_names.at(side)), {}});
    for (const RowIndex row : unmatched) {
      list.items.push_back(describe(keys, row));
    }
    for (const RowIndex row : matching.skipped.at(side)) {
      skipped.items.push_back(fmt::format("{}: in {}, {}", describe(keys, row), side_names.at(side),
                                          fate_of(comparison.frame, row)));
    }
  }
  lists.push_back(std::move(skipped));
  std::erase_if(lists, [](const Listing& list) { return list.items.empty(); });
  for (Listing& list : lists) {
    if (list.items.size() > most) {
      list.items.resize(most);
      list.items.emplace_back("and more, which --format table lists");
    }
  }
  return lists;
}

Grid::Line table_line(const Line& line, const Keys& keys, const Series& verified) {
  constexpr std::array styles{Style::plain, Style::doubtful, Style::good, Style::bad};
  Names cells;
  for (const Series* key : keys) {
    cells.push_back(display(key->column(), key->at(row_for(*key, *line.match))));
  }
  for (const auto& [time, noise] : line.sides) {
    cells.push_back(human_seconds(time));
    cells.push_back(std::isnan(noise) ? "-" : fmt::format("{:.2f}%", 100 * noise));
  }
  const double difference = line.sides[1].time - line.sides[0].time;
  const auto verdict = static_cast<std::size_t>(line.verdict);
  cells.insert(cells.end(), {(difference < 0 ? "" : "+") + human_seconds(difference),
                             fmt::format("{:+.2f}%", 100 * change_of(line.sides[0], line.sides[1])),
                             verdict_names[verdict], join(marks_of(line, verified), ", ")});
  return {cells, styles.at(verdict), cells.size() - 2};
}

void print_measure(const Measure& measure, const Keys& keys, const Series& verified, Page& page) {
  page.title(fmt::format("{}: {}, threshold {:g}%", measure.title, join(measure.statistics, " or "),
                         100 * measure.threshold));
  Grid grid{{}, [&](const Grid::Visitor& visit) {
              for (const Line& line : measure.lines) {
                visit(table_line(line, keys, verified));
              }
            }};
  for (const Series* key : keys) {
    grid.headings.push_back({key->name(), key->column().numeric});
  }
  for (const char* title : {"ref", "noise", "new", "noise", "difference", "change"}) {
    grid.headings.push_back({title, true});
  }
  grid.headings.insert(grid.headings.end(), {{"verdict"}, {""}});
  page.grid(grid);
  page.paragraph(summary_of(measure), measure.count(Verdict::slow) > 0 ? Style::bad : Style::plain);
}

void print(const Comparison& comparison, const Both<std::string>& files, Page& page) {
  Keys varying;
  Keys constant;
  for (const Series* key : comparison.matching.keys) {
    Rows rows;
    for (const Both<Rows>& match : comparison.matching.matches) {
      rows.push_back(row_for(*key, match));
    }
    if (key->name() == column::name || key->varies(rows)) {
      varying.push_back(key);
    } else if (key->has_any(rows)) {
      constant.push_back(key);
    }
  }
  Facts constants{"both", {}};
  if (!constant.empty()) {
    constants.items = description(constant, comparison.matching.matches.front()[1].front());
  }
  std::vector<Facts> facts{
      {"REF", {files[0]}}, {"NEW", {files[1]}}, constants, {"differs", differences_of(comparison)}};
  std::erase_if(facts, [](const Facts& group) { return group.items.empty(); });
  page.title("Comparison");
  page.facts(facts);
  for (const Measure& measure : comparison.measures) {
    if (!measure.lines.empty()) {
      print_measure(measure, varying, comparison.frame["verify"], page);
    }
  }
  for (const auto& [caption, items, style] : leftovers_of(comparison, SIZE_MAX)) {
    page.list(caption, items, style);
  }
}

void print_notes(const Comparison& comparison) {
  if (!comparison.differences.empty()) {
    console::note("differs: " + join(differences_of(comparison), ", "));
  }
  for (const Measure& measure : comparison.measures) {
    if (!measure.lines.empty()) {
      console::note(measure.title + ": " + summary_of(measure));
    }
  }
  for (Listing& list : leftovers_of(comparison, 50)) {
    std::ranges::transform(list.items, list.items.begin(), printable);
    console::note(list.caption + ":\n" + join(list.items, "\n"));
  }
}

} // namespace

void write_comparison(const Comparison& comparison, const Both<std::string>& files, Format format,
                      Sink& sink, bool with_notes) {
  if (format == Format::csv) {
    write_csv(lines_of(comparison), sink);
    if (with_notes) {
      print_notes(comparison);
    }
  } else if (format == Format::json) {
    write_document(comparison, files, sink);
  } else {
    print(comparison, files, *page_for(format, sink));
  }
}

} // namespace gbench::analyze
