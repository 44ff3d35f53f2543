#include "analyze/compare/comparison.hpp"
#include "analyze/frame_output.hpp"
#include "analyze/meaning.hpp"
#include "base/console.hpp"
#include "base/text.hpp"
#include "results/json_value.hpp"
#include "results/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

using Line = Measure::Line;

/// The side that has the key: in a sweep against a single point, only the sweep does.
RowIndex row_for(const Series& key, const Both<Rows>& match) {
  return key.has(match[1].front()) ? match[1].front() : match[0].front();
}

Names marks_of(const Line& line, const Series& verified) {
  Names marks;
  if (std::isnan(line.sides[0].noise) || std::isnan(line.sides[1].noise)) {
    marks.emplace_back("no noise");
  }
  if (verified.number(line.match->at(0).front()) == 0 ||
      verified.number(line.match->at(1).front()) == 0) {
    marks.emplace_back("not verified");
  }
  return marks;
}

Frame lines_of(const Comparison& comparison) {
  std::vector<const Line*> lines;
  std::vector<std::uint32_t> measure_codes;
  std::vector<Value> measure_names;
  for (const Measure& measure : comparison.measures) {
    for (const Line& line : measure.lines) {
      lines.push_back(&line);
      measure_codes.push_back(static_cast<std::uint32_t>(measure_names.size()));
    }
    measure_names.emplace_back(measure.name);
  }
  const auto each = [&]<class Cell>(Cell cell) {
    std::vector<decltype(cell(*lines.front()))> cells;
    cells.reserve(lines.size());
    for (const Line* line : lines) {
      cells.push_back(cell(*line));
    }
    return cells;
  };
  Frame frame{lines.size()};
  for (const Series* key : comparison.matching.keys) {
    frame.set(key->take(each([&](const Line& line) { return row_for(*key, *line.match); })));
  }
  frame.set({{"measure"}, measure_names, measure_codes});
  for (const std::size_t side : {0U, 1U}) {
    const std::string prefix = lower(side_names.at(side));
    frame.set(
        {{prefix + "-time"}, each([&](const Line& line) { return line.sides.at(side).time; })});
    frame.set(
        {{prefix + "-noise"}, each([&](const Line& line) { return line.sides.at(side).noise; })});
  }
  frame.set({{"difference"},
             each([](const Line& line) { return line.sides[1].time - line.sides[0].time; })});
  frame.set(
      {{"change"}, each([](const Line& line) { return change_of(line.sides[0], line.sides[1]); })});
  frame.set({{"verdict"}, {verdict_names.begin(), verdict_names.end()}, each([](const Line& line) {
               return static_cast<std::uint32_t>(line.verdict);
             })});
  frame.set(
      Series::of_values({"note"}, each([&verified = comparison.frame["verify"]](const Line& line) {
                          const Names marks = marks_of(line, verified);
                          return marks.empty() ? Value{} : Value{join(marks, ", ")};
                        })));
  return frame;
}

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

std::string fate_of(const Frame& frame, RowIndex row) {
  const std::string state = frame[column::status].text(row);
  const std::string reason = frame[column::reason].text(row);
  return (state.empty() || state == status::ok ? "no time" : state) +
         (reason.empty() ? "" : " (" + reason + ")");
}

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

Json cells_of(const Keys& columns, RowIndex row) {
  Json cells = Json::object();
  for (const Series* series : columns) {
    cells[series->name()] =
        json_of(std::isinf(series->number(row)) ? series->text(row) : series->at(row));
  }
  return cells;
}

Json head_of(const Comparison& comparison, const Both<std::string>& files) {
  Json head{{"ref", files[0]},
            {"new", files[1]},
            {"differences", Json::object()},
            {"summary", Json::object()},
            {"unmatched", Json::array()},
            {"skipped", Json::array()}};
  for (const Measure& measure : comparison.measures) {
    Json& summary = head["summary"][measure.name] = {{"matches", measure.lines.size()}};
    for (std::size_t verdict = 0; verdict < verdict_names.size(); ++verdict) {
      summary[verdict_names[verdict]] = measure.count(static_cast<Verdict>(verdict));
    }
    summary["geometric-mean-ratio"] = measure.mean_ratio();
    summary["threshold"] = measure.threshold;
  }
  const Matching& matching = comparison.matching;
  for (const std::size_t side : {0U, 1U}) {
    const std::string name = lower(side_names.at(side));
    for (const Difference& difference : comparison.differences) {
      Json& values = head["differences"][difference.column][name] = Json::array();
      std::ranges::transform(difference.values.at(side), std::back_inserter(values), json_of);
    }
    for (const RowIndex row : matching.unmatched.at(side)) {
      head["unmatched"].emplace_back(cells_of(matching.keys, row))["side"] = name;
    }
    for (const RowIndex row : matching.skipped.at(side)) {
      head["skipped"]
          .emplace_back(cells_of(matching.keys, row))
          .update({{"side", name}, {"reason", fate_of(comparison.frame, row)}});
    }
  }
  return head;
}

void write_document(const Comparison& comparison, const Both<std::string>& files, Sink& sink) {
  std::string text = dump(head_of(comparison, files), 2);
  text.replace(text.rfind('\n'), std::string::npos, ",\n  \"rows\": [");
  const Frame lines = lines_of(comparison);
  Keys columns;
  for (const Series& series : lines.columns) {
    columns.push_back(&series);
  }
  for (RowIndex row = 0; row < lines.size; ++row) {
    text += (row == 0 ? "\n    " : ",\n    ") + dump(cells_of(columns, row));
  }
  sink.write(text + "\n  ]\n}\n");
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
