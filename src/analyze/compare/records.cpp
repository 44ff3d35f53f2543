#include "analyze/compare/records.hpp"

#include "analyze/compare/wording.hpp"
#include "analyze/frame_output.hpp"
#include "analyze/warnings.hpp"
#include "base/text.hpp"
#include "results/json_value.hpp"

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

using Line = Measure::Line;

Json cells_of(const Keys& columns, RowIndex row) {
  Json cells = Json::object();
  for (const Series* series : columns) {
    cells[series->name()] = json_of(json_cell(*series, row));
  }
  return cells;
}

Json head_of(const Comparison& comparison, const Both<std::string>& files) {
  Json head{{"ref", files[0]},
            {"new", files[1]},
            {"differences", Json::object()},
            {"summary", Json::object()},
            {"unmatched", Json::array()},
            {"skipped", Json::array()},
            {"verdict", overall_verdict(comparison)},
            {"wrong-or-newly-failed", comparison.matching.broken.size()},
            {"missing", comparison.missing()}};
  for (const Measure& measure : comparison.measures) {
    Json& summary = head["summary"][measure.name] = {{"matches", measure.lines.size()}};
    for (std::size_t verdict = 0; verdict < verdict_names.size(); ++verdict) {
      summary[verdict_names[verdict]] = measure.count(static_cast<Verdict>(verdict));
    }
    summary["geometric-mean-ratio"] = measure.mean_ratio();
    summary["threshold"] = measure.threshold;
  }
  for (const SideWarning& warning : comparison.warnings) {
    const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    head["warnings"].push_back({{"side", lower(side_names.at(warning.side))},
                                {"value", or_null(warning.value)},
                                {"warning", warning.text},
                                {"rows", warning.rows},
                                {"devices", or_null(warning.devices)}});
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
          .update({{"side", name}, {"reason", missing_time_reason(comparison.frame, row)}});
    }
  }
  return head;
}

} // namespace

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
        {{prefix + "-time"}, each([&](const Line& line) { return line.change.times.at(side); })});
    frame.set({{prefix + "-noise"}, each([&](const Line& line) { return line.noises.at(side); })});
  }
  frame.set({{"difference"},
             each([](const Line& line) { return line.change.times[1] - line.change.times[0]; })});
  frame.set({{"change"}, each([](const Line& line) { return line.change.fraction(); })});
  frame.set({{"change-low"}, each([](const Line& line) { return line.judgement.low; })});
  frame.set({{"change-high"}, each([](const Line& line) { return line.judgement.high; })});
  frame.set({{"verdict"}, {verdict_names.begin(), verdict_names.end()}, each([](const Line& line) {
               return static_cast<std::uint32_t>(line.judgement.verdict);
             })});
  frame.set({{"executions-needed"},
             each([](const Line& line) {
               const std::int64_t needed = line.judgement.executions_needed;
               return needed > 0 ? static_cast<double>(needed) : NAN;
             }),
             true});
  for (const std::size_t side : {0U, 1U}) {
    frame.set({{lower(side_names.at(side)) + "-executions"},
               each([&](const Line& line) { return line.change.evidence.counts.at(side); }),
               true});
  }
  frame.set(
      Series::of_values({"note"}, each([&verified = comparison.frame["verify"]](const Line& line) {
                          Names marks = marks_of(line, verified);
                          if (line.judgement.needs_pairing) {
                            marks.emplace_back("needs the sides in turn");
                          }
                          return marks.empty() ? Value{} : Value{join(marks, ", ")};
                        })));
  return frame;
}

void add_warning_columns(Frame& lines, const Comparison& comparison) {
  if (comparison.warnings.empty()) {
    return;
  }
  for (const std::size_t side : {0U, 1U}) {
    std::vector<Value> cells;
    for (const Measure& measure : comparison.measures) {
      for (const Line& line : measure.lines) {
        cells.push_back(warnings_cell(comparison.frame, line.match->at(side)));
      }
    }
    lines.set(Series::of_values({lower(side_names.at(side)) + "-warnings"}, std::move(cells)));
  }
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

} // namespace gbench::analyze
