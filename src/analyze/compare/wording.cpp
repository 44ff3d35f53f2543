#include "analyze/compare/wording.hpp"

#include "analyze/meaning.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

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

std::string executions_text(std::int64_t executions) {
  return executions < most_executions_needed ? std::to_string(executions) : "10,000 or more";
}

/// "3", or "2 to 4".
std::string range_text(std::int64_t least, std::int64_t most) {
  return least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
}

std::string runs_text(const Comparison& comparison) {
  std::int64_t least = INT64_MAX;
  std::int64_t most = 0;
  bool is_paired = true;
  for (const Measure::Line& line : comparison.measures.front().lines) {
    for (const double count : line.change.evidence.counts) {
      least = std::min(least, static_cast<std::int64_t>(count));
      most = std::max(most, static_cast<std::int64_t>(count));
    }
    is_paired = is_paired && line.change.evidence.is_paired;
  }
  return range_text(least, most) + (is_paired ? " with both sides in turn" : " a side");
}

Names constants_of(const Comparison& comparison) {
  const std::vector<Both<Rows>>& matches = comparison.matching.matches;
  Keys constant;
  for (const Series* key : comparison.matching.keys) {
    Rows rows;
    std::ranges::transform(matches, std::back_inserter(rows),
                           [&](const Both<Rows>& match) { return row_for(*key, match); });
    const bool is_in_case = key->name() == column::name || key->name() == column::metric ||
                            key->name() == family || std::ranges::count(comparison.by, key) > 0;
    if (!is_in_case && !key->varies(rows)) {
      constant.push_back(key);
    }
  }
  return description(constant, matches.front()[1].front());
}

} // namespace

std::string percent_text(double fraction) {
  return fmt::format("{:+.{}f}%", 100 * fraction, std::abs(fraction) < 0.1 ? 2 : 1);
}

CaseNames case_names(const Comparison& comparison) {
  const Matching& matching = comparison.matching;
  std::vector<Rows> sets(2);
  for (const std::size_t side : {0U, 1U}) {
    for (const Both<Rows>& match : matching.matches) {
      sets[side].push_back(match.at(side).front());
    }
    for (const Rows* more : {&matching.unmatched.at(side), &matching.skipped.at(side)}) {
      sets[side].insert(sets[side].end(), more->begin(), more->end());
    }
  }
  // A case that only one side has must be told from those that only the other has.
  sets[0].insert(sets[0].end(), matching.unmatched[1].begin(), matching.unmatched[1].end());
  Keys keys = matching.keys;
  std::erase_if(keys,
                [&](const Series* key) { return std::ranges::count(comparison.by, key) > 0; });
  // With two values the facts above the table say which is which.
  const bool has_several = group_rows(sets[1], comparison.by).size() > 1;
  return {comparison.frame, sets, keys, has_several ? comparison.by : Keys{}};
}

std::string overall_verdict(const Comparison& comparison) {
  Names parts;
  const auto add = [&](auto count, std::string_view what) {
    if (count > 0) {
      parts.push_back(fmt::format("{} {}", count, what));
    }
  };
  add(comparison.matching.broken.size(), "wrong or newly failed");
  add(comparison.count(Verdict::slow), "slower");
  add(comparison.missing(), "missing");
  add(comparison.count(Verdict::fast), "faster");
  add(comparison.count(Verdict::unsure), "unsure");
  add(comparison.count(Verdict::same), "the same");
  if (parts.empty()) {
    return "Nothing was compared";
  }
  const bool is_certain = comparison.count(Verdict::unsure) == 0 && comparison.missing() == 0;
  const std::string_view if_none = is_certain ? "No regression" : "No regression found";
  return fmt::format("{}: {}", comparison.has_regression() ? "Regression" : if_none,
                     join(parts, ", "));
}

std::string advice_on_unsure(const Comparison& comparison) {
  std::vector<std::int64_t> needed;
  bool needs_pairing = false;
  for (const Measure& measure : comparison.measures) {
    for (const Measure::Line& line : measure.lines) {
      if (line.judgement.verdict == Verdict::unsure) {
        needed.push_back(line.judgement.executions_needed);
        needs_pairing = needs_pairing || line.judgement.needs_pairing;
      }
    }
  }
  if (needed.empty()) {
    return "";
  }
  std::ranges::sort(needed);
  return fmt::format(
      "UNSURE rows need more evidence: {} executions a side (-e) would settle half of "
      "them, and a larger --threshold needs fewer.{}",
      executions_text(needed[(needed.size() - 1) / 2]),
      needs_pairing ? " A host's times drift, so let both sides take turns in one run, "
                      "and compare them with --by."
                    : "");
}

std::string summary_of(const Measure& measure) {
  Names counts;
  for (const Verdict verdict : {Verdict::same, Verdict::unsure, Verdict::fast, Verdict::slow}) {
    counts.push_back(fmt::format("{} {}", measure.count(verdict), name_of(verdict)));
  }
  return fmt::format("{} matched: {}; geometric mean of new / ref {:.4f}", measure.lines.size(),
                     join(counts, ", "), measure.mean_ratio());
}

Names difference_texts(const Comparison& comparison) {
  Names texts;
  std::ranges::transform(comparison.differences, std::back_inserter(texts), text_of);
  return texts;
}

Names warning_texts(const Comparison& comparison) {
  Names texts;
  for (const SideWarning& warning : comparison.warnings) {
    const bool is_in_all = warning.rows == warning.rows_of_side;
    texts.push_back(fmt::format(
        "{}{}{}{}: {}", side_names.at(warning.side),
        warning.value.empty() ? "" : " (" + warning.value + ")",
        is_in_all ? "" : fmt::format(", {} of {} rows", warning.rows, warning.rows_of_side),
        is_in_all || warning.devices.empty() ? "" : ", on " + warning.devices, warning.text));
  }
  return texts;
}

std::vector<Facts> facts_of(const Comparison& comparison, const Both<std::string>& files) {
  std::vector<Facts> facts{{"REF", {files[0]}}, {"NEW", {files[1]}}};
  if (!comparison.measures.front().lines.empty()) {
    facts.insert(facts.end(), {{"runs used", {runs_text(comparison)}},
                               {"both", constants_of(comparison)},
                               {"differs", difference_texts(comparison)}});
  }
  std::erase_if(facts, [](const Facts& group) { return group.items.empty(); });
  return facts;
}

Grid::Line table_line(Names first_cells, const Measure::Line& line, const Series& verified) {
  constexpr std::array styles{Style::plain, Style::doubtful, Style::good, Style::bad};
  const Judgement& judgement = line.judgement;
  Names notes = marks_of(line, verified);
  if (judgement.verdict == Verdict::unsure) {
    notes.insert(notes.begin(),
                 fmt::format("needs {} executions{}", executions_text(judgement.executions_needed),
                             judgement.needs_pairing ? " in turn" : ""));
  }
  Names cells = std::move(first_cells);
  // Beyond ten times, the ends of an interval say only that nothing is known.
  cells.insert(cells.end(),
               {human_seconds(line.change.times[0]), human_seconds(line.change.times[1]),
                percent_text(line.change.fraction()),
                (1 + judgement.high) < 100 * (1 + judgement.low)
                    ? percent_text(judgement.low) + " to " + percent_text(judgement.high)
                    : "any",
                name_of(judgement.verdict), join(notes, ", ")});
  return {cells, styles.at(static_cast<std::size_t>(judgement.verdict)), cells.size() - 2};
}

std::vector<Grid::Heading> table_headings(std::vector<Grid::Heading> first) {
  first.insert(first.end(), {{"ref", true, 1},
                             {"new", true, 1},
                             {"change", true},
                             {"interval", true, 2},
                             {"verdict"},
                             {.title = "note", .trails = true}});
  return first;
}

std::vector<Listing> leftovers_of(const Comparison& comparison, const CaseNames& names,
                                  std::size_t most) {
  const Matching& matching = comparison.matching;
  std::vector<Listing> lists;
  const auto add = [&](const Rows& rows, const std::string& what, Style style, bool is_loss) {
    Listing list{fmt::format("{} {}", rows.size(), what), {}, style, is_loss};
    for (const RowIndex row : std::span(rows).first(std::min(rows.size(), most))) {
      const std::string fate = missing_time_reason(comparison.frame, row);
      const bool has_time = comparison.frame[column::time].has(row) && fate == "no time";
      list.items.push_back(names.of(row) + (has_time ? "" : ": " + fate));
    }
    if (rows.size() > most) {
      list.items.push_back(
          fmt::format("and {} more, which --format table lists", rows.size() - most));
    }
    if (!rows.empty()) {
      lists.push_back(std::move(list));
    }
  };
  Rows others = matching.skipped[1];
  std::erase_if(others, [&](RowIndex row) {
    return std::ranges::binary_search(matching.broken, row) ||
           std::ranges::binary_search(matching.newly_skipped, row);
  });
  add(matching.broken, "wrong or newly failed in NEW", Style::bad, true);
  add(matching.unmatched[0], "unmatched, only in REF", Style::doubtful, true);
  add(matching.newly_skipped, "measured in REF, and not in NEW", Style::doubtful, true);
  add(matching.unmatched[1], "unmatched, only in NEW", Style::plain, false);
  add(others, "more skipped, failed or wrong in NEW", Style::doubtful, false);
  add(matching.skipped[0], "skipped, failed or wrong in REF", Style::doubtful, false);
  return lists;
}

} // namespace gbench::analyze
