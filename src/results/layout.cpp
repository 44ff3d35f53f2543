#include "results/layout.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace gbench {
namespace {

const Column notes_column{.name = "notes"};

/// What a reader must know before trusting the line's numbers.
std::string notes_of(const Row& line) {
  Names notes;
  if (is_set(line[column::status]) && line.text(column::status) != status::ok) {
    notes.push_back(line.text(column::status) + ": " + line.text(column::reason));
  } else if (line["verify"] == Value{false}) {
    notes.emplace_back("not verified");
  }
  if (line[column::in_cache] == Value{true} && !is_set(line[column::cache_level])) {
    notes.emplace_back("in cache");
  }
  if (line[column::throttled] == Value{true}) {
    notes.emplace_back("throttled");
  }
  return printable(join(notes, ", "));
}

bool is_in_notes(const Column& column) {
  return column.name == column::status || column.name == column::reason ||
         column.name == column::in_cache || column.name == column::throttled;
}

/// Which columns hold values, and which of those hold more than one. A missing cell is neither.
struct Survey {
  std::map<std::string, Value> first;
  std::set<std::string> varying;
  bool has_notes = false;
  bool has_troubles = false;

  explicit Survey(const RowSource& lines) {
    lines([&](const Row& line) {
      for (const auto& [name, value] : line.cells()) {
        if (first.emplace(name, value).first->second != value) {
          varying.insert(name);
        }
      }
      has_notes = has_notes || !notes_of(line).empty();
      has_troubles = has_troubles || (is_set(line[column::status]) && !line.is_ok());
    });
  }

  /// Returns an empty text if the column varies or is missing.
  [[nodiscard]] std::string constant(const std::string& name) const {
    return first.contains(name) && !varying.contains(name) ? printable(to_text(first.at(name)))
                                                           : "";
  }

  [[nodiscard]] bool shows(const Column& column, bool every_result) const {
    if (column.kind == Kind::result) {
      // A rate's heading has its unit, if there is only one.
      const bool is_unit =
          column.name == column::bandwidth_unit || column.name == column::throughput_unit;
      return first.contains(column.name) && !is_in_notes(column) &&
             (is_unit ? varying.contains(column.name) : column.in_short_table || every_result);
    }
    return column.name == column::name || column.name == column::metric ||
           (varying.contains(column.name) && column.name != column::row &&
            column.kind != Kind::context);
  }
};

std::string title_of(const Survey& survey) {
  Names parts;
  const auto add = [&](const std::string& name, fmt::format_string<const std::string&> pattern) {
    if (const std::string text = survey.constant(name); !text.empty()) {
      parts.push_back(fmt::format(pattern, text));
    }
  };
  add(column::benchmark, "{}");
  add(column::device_name, "on {}");
  if (!parts.empty()) {
    add(column::backend, "({})");
  }
  std::string title = join(parts, " ");
  for (const auto& [name, words] :
       {std::pair{column::device_clock, "clock"}, {column::wall_clock, "wall clock"}}) {
    if (!survey.constant(name).empty()) {
      title += fmt::format(", {} {:g} MHz", words, to_number(survey.first.at(name)) / 1e6);
    }
  }
  return title;
}

std::string heading_title(const Column& column, const Survey& survey) {
  if (const std::string unit = survey.constant(unit_column_of(column.name)); !unit.empty()) {
    return fmt::format("{} ({})", column.name, unit);
  }
  return column.unit == Unit::percent ? "of peak" : column.name;
}

/// What tells the lines apart comes first, and the result directly after it. The tuning that gbench
/// chose for each line follows the results.
int place_of(const Column& column, bool is_chosen) {
  if (column.name == column::name || column.name == column::metric) {
    return 2;
  }
  if (column.kind == Kind::result) {
    return column.is_headline ? 3 : 4;
  }
  if (column.kind == Kind::counter || is_chosen) {
    return 5;
  }
  return column.kind == Kind::label ? 0 : 1;
}

bool is_given(const Column& column, const TableChoices& choices) {
  return std::ranges::count(choices.given_options,
                            column.tuple.empty() ? column.name : column.tuple) > 0;
}

std::vector<Facts> settings_of(const Schema& schema, const Survey& survey,
                               const TableChoices& choices) {
  std::vector<Facts> groups;
  for (const auto& [kind, name] : {std::pair{Kind::problem, "problem"},
                                   {Kind::tuning, "tuning"},
                                   {Kind::measuring, "measuring"}}) {
    Facts group{name, {}, kind == Kind::problem ? Style::plain : Style::faint};
    for (const Column& column : schema) {
      const std::string value = survey.constant(column.name);
      // Measuring switches that are off would only be clutter; the notes tell of --no-verify.
      const bool matters =
          choices.shows_every_setting
              ? kind != Kind::measuring || value != "False"
              : is_given(column, choices) || (kind != Kind::measuring && !column.typed);
      if (column.kind == kind && !value.empty() && matters) {
        group.items.push_back(column.name + " " + value);
      }
    }
    if (!group.items.empty()) {
      groups.push_back(std::move(group));
    }
  }
  return groups;
}

} // namespace

std::string display(const Column& column, const Value& value) {
  if (!is_set(value)) {
    return "-";
  }
  const double number = to_number(value);
  switch (column.unit) {
  case Unit::seconds:
    return human_seconds(number);
  case Unit::microseconds:
    return fmt::format("{:.2f} µs", 1e6 * number);
  case Unit::fraction:
    return fmt::format("{:.2f}%", 100 * number);
  case Unit::percent:
    return fmt::format("{:.1f}%", number);
  case Unit::ratio:
    return fmt::format("{:.2f}×", number);
  case Unit::rate:
    return number > 0 && number < 1 ? fmt::format("{:#.2g}", number)
                                    : fmt::format("{:.1f}", number);
  case Unit::bytes:
    return human_bytes(number);
  case Unit::hertz:
    return fmt::format("{:.0f} MHz", number / 1e6);
  case Unit::cycles:
    return fmt::format("{:.1f}", number);
  case Unit::watts:
    return fmt::format("{:.0f} W", number);
  case Unit::celsius:
    return fmt::format("{:.0f} °C", number);
  case Unit::joules:
    return fmt::format("{:.3g} J", number);
  case Unit::none:
    break;
  }
  if (column.kind == Kind::problem && column.unit_name == "bytes" && number >= 1024) {
    // A size that was typed is shown exactly.
    const double mebibytes = number / 0x1p20;
    if (std::fmod(number, 1024) == 0) {
      return mebibytes >= 1 && std::fmod(mebibytes, 0.25) == 0
                 ? fmt::format("{} MiB", mebibytes)
                 : fmt::format("{} KiB", number / 1024);
    }
  }
  return std::holds_alternative<double>(value) ? fmt::format("{:.15g}", number)
                                               : printable(to_text(value));
}

bool reaches_trillions(const Rate& rate) {
  return in_trillions(rate).unit != rate.unit && rate.number >= 1000;
}

Rate in_trillions(const Rate& rate) {
  const bool counts_operations = rate.unit == "GFLOP/s" || rate.unit == "GOP/s";
  return counts_operations ? Rate{rate.number / 1000, 'T' + rate.unit.substr(1)} : rate;
}

int rank_of(const Column& column) {
  if (column.kind != Kind::result) {
    return column.kind == Kind::problem || column.kind == Kind::label ? 0 : 6;
  }
  if (column.is_headline || column.name == column::status || column.unit == Unit::ratio ||
      column.name == column::bandwidth_unit || column.name == column::throughput_unit) {
    return 0;
  }
  static const std::map<std::string, int> ranks{
      {column::throughput, 1},      {column::bandwidth, 1},  {column::time, 1}, {column::noise, 2},
      {column::percent_of_peak, 2}, {column::batch_time, 4}, {"samples", 5}};
  const auto known = ranks.find(column.name);
  if (known != ranks.end()) {
    return known->second;
  }
  return column.in_short_table ? 3 : 7;
}

Layout::Layout(const Schema& schema, const RowSource& lines, const TableChoices& choices) {
  const Survey survey(lines);
  title_ = title_of(survey);
  constants_ = settings_of(schema, survey, choices);

  const auto is_chosen = [&](const Column& column) {
    return column.is_option() && column.kind != Kind::problem && !column.typed &&
           !is_given(column, choices);
  };
  columns_ = choices.columns;
  if (columns_.empty()) {
    std::ranges::copy_if(schema, std::back_inserter(columns_), [&](const Column& column) {
      return survey.shows(column, choices.report == Report::full);
    });
    std::ranges::stable_sort(
        columns_, {}, [&](const Column& column) { return place_of(column, is_chosen(column)); });
  }
  for (const Column& column : columns_) {
    const bool is_key =
        column.kind != Kind::result && column.kind != Kind::context && !is_chosen(column);
    // A name that all lines share says little.
    const int key_rank = survey.varying.contains(column.name) ? 0 : 3;
    const int rank = is_key ? key_rank : rank_of(column);
    headings_.push_back({.title = heading_title(column, survey),
                         .numeric = column.numeric,
                         .rank = choices.columns.empty() ? rank : 0,
                         .is_key = is_key});
  }
  // Whatever columns are chosen, a line must say why it has no result.
  if (choices.columns.empty() ? survey.has_notes : survey.has_troubles) {
    columns_.push_back(notes_column);
    headings_.push_back({.title = notes_column.name, .trails = true});
  }
}

Names Layout::cells(const Row& line) const {
  Names texts;
  for (const Column& column : columns_) {
    texts.push_back(column.name == notes_column.name ? notes_of(line)
                                                     : display(column, line[column.name]));
  }
  return texts;
}

} // namespace gbench
