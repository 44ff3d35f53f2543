#include "analyze/compare/comparison.hpp"

#include "analyze/aggregate.hpp"
#include "analyze/meaning.hpp"
#include "analyze/warnings.hpp"
#include "base/geometric_mean.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <future>

namespace gbench::analyze {
namespace {

bool is_in_both(const Series& series, const Both<Rows>& match) {
  return series.has_any(match[0]) && series.has_any(match[1]);
}

/// This class gives the statistics what they need of the frame.
struct Runs {
  Observer observer;
  NoiseFloors floors;
  /// This has an entry for each row.
  std::vector<bool> has_warning;
};

/// Returns the median noise, or the times' own range over their median, whichever is larger.
double noise_of(const Rows& rows, const Series& times, const Series& noises) {
  const std::vector<double> repeats =
      rows.size() > 1 ? numbers_of(times, rows) : std::vector<double>{};
  if (repeats.size() < 2) {
    return noises.number(rows.front());
  }
  const auto [least, most] = std::ranges::minmax(repeats);
  return std::fmax(median_of(noises, rows),
                   (most - least) / aggregate(repeats, Aggregation::median));
}

void add_line(Measure& measure, const Both<Rows>& match, const Series& times, const Series& noises,
              const Runs& runs) {
  const Both<Observations> sides{runs.observer.observe(match[0], times),
                                 runs.observer.observe(match[1], times)};
  if (sides[0].empty() || sides[1].empty()) {
    return;
  }
  // A floor in seconds is taken against the reference, whose noise it stands for.
  std::vector<double> reference;
  std::ranges::transform(sides[0], std::back_inserter(reference), &Observation::time);
  Rows rows = match[0];
  rows.insert(rows.end(), match[1].begin(), match[1].end());
  const NoiseFloor floor = runs.floors.of(rows, lower_median(std::move(reference)));
  const auto has_warning = [&](RowIndex row) { return runs.has_warning[row]; };
  measure.lines.push_back(
      {&match,
       estimate_change(sides, floor),
       {noise_of(match[0], times, noises), noise_of(match[1], times, noises)},
       {std::ranges::any_of(match[0], has_warning), std::ranges::any_of(match[1], has_warning)}});
  if (std::ranges::count(measure.statistics, times.name()) == 0) {
    measure.statistics.push_back(times.name());
  }
}

void judge_lines(Measure& measure, double lines_in_all) {
  const Confidence usual(usual_false_alarm_chance, lines_in_all);
  const Confidence paired_on_host(paired_host_false_alarm_chance, lines_in_all);
  for (Measure::Line& line : measure.lines) {
    const Evidence& evidence = line.change.evidence;
    line.judgement = judge(
        line.change, evidence.is_paired && evidence.floor.is_host_timed ? paired_on_host : usual,
        measure.threshold);
  }
}

/// Without medians, both sides must use the same statistic: nvbench's `time` is a mean, and the
/// other tools' is not.
Measure single_launches(const Frame& frame, const Matching& matching, const Runs& runs,
                        double threshold) {
  Measure measure{"single", "Single launches", threshold};
  const Series& medians = frame[column::median_time];
  const Series& means = frame[column::mean_time];
  const Series& headlines = frame[column::time];
  const Series& noises = frame[column::noise];
  const Series& families = frame[family];
  for (const Both<Rows>& match : matching.matches) {
    const bool one_is_nvbench = families.has_any(match[0]) != families.has_any(match[1]);
    const Series& others = one_is_nvbench && is_in_both(means, match) ? means : headlines;
    const bool has_medians =
        medians.number(match[0].front()) > 0 && medians.number(match[1].front()) > 0;
    add_line(measure, match, has_medians ? medians : others, noises, runs);
  }
  return measure;
}

Measure batches(const Frame& frame, const Matching& matching, const Runs& runs, double threshold) {
  Measure measure{"batch", "Batches", threshold};
  const Series& times = frame[column::batch_time];
  const Series& noises = frame[column::batch_noise];
  for (const Both<Rows>& match : matching.matches) {
    add_line(measure, match, times, noises, runs);
  }
  return measure;
}

std::vector<Difference> differences_of(const Frame& frame, const Matching& matching) {
  // One tool, or one implementation, has many options that the other lacks, and those go unsaid.
  const auto have_same_options = [&paths = frame[column::benchmark],
                                  &versions = frame["gbench-version"]](RowIndex left,
                                                                       RowIndex right) {
    return paths.same(left, right) && versions.has(left) && versions.has(right);
  };
  std::vector<Difference> differences;
  for (const Series& series : frame.columns) {
    const Kind kind = series.column().kind;
    const bool always_differs = series.name() == column::date || series.name() == column::file;
    if (kind == Kind::result || kind == Kind::counter || always_differs ||
        series.name() == column::warnings || series.levels().size() < 2) {
      continue;
    }
    Both<Rows> differing;
    for (const Both<Rows>& match : matching.matches) {
      const RowIndex reference = match[0].front();
      const RowIndex candidate = match[1].front();
      if (!series.same(reference, candidate) &&
          (have_same_options(reference, candidate) ||
           (series.has(reference) && series.has(candidate)))) {
        differing[0].push_back(reference);
        differing[1].push_back(candidate);
      }
    }
    if (!differing[0].empty()) {
      differences.push_back(
          {series.name(), {series.distinct(differing[0]), series.distinct(differing[1])}});
    }
  }
  return differences;
}

std::vector<SideWarning> warnings_of(const Frame& frame, const std::vector<Both<Rows>>& sides,
                                     const Keys& by) {
  constexpr std::size_t most_devices = 4;
  std::vector<SideWarning> warnings;
  const auto add = [&](std::size_t side, const Rows& rows) {
    for (const auto& [text, own] : warnings_in(frame, rows)) {
      const bool has_several = std::ranges::any_of(
          device_keys(frame), [&](const Series* key) { return key->varies(rows); });
      warnings.push_back({side, describe(by, rows.front()), text, own.size(), rows.size(),
                          has_several ? device_list(frame, own, most_devices) : ""});
    }
  };
  // With --by, each pair of sides has the same reference.
  add(0, sides.front()[0]);
  for (const Both<Rows>& both : sides) {
    add(1, both[1]);
  }
  return warnings;
}

std::vector<bool> rows_with_warnings(const Frame& frame) {
  std::vector<bool> has_warning(frame.size);
  for (const RowWarning& warning : warnings_in(frame, frame.all_rows())) {
    for (const RowIndex row : warning.rows) {
      has_warning[row] = true;
    }
  }
  return has_warning;
}

} // namespace

std::int64_t Measure::count(Verdict verdict) const {
  return std::ranges::count(lines, verdict,
                            [](const Line& line) { return line.judgement.verdict; });
}

double Measure::mean_ratio() const {
  GeometricMean ratio;
  for (const Line& line : lines) {
    ratio.add(1 + line.change.fraction());
  }
  return ratio.value();
}

Names marks_of(const Measure::Line& line, const Series& verified) {
  Names marks;
  const Evidence& evidence = line.change.evidence;
  if (std::isinf(evidence.error_within)) {
    marks.emplace_back("one sample");
  } else if (evidence.degrees_of_freedom() == 0 &&
             (std::isnan(line.noises[0]) || std::isnan(line.noises[1]))) {
    marks.emplace_back("no noise");
  }
  if (const int disturbed = line.change.disturbed; disturbed > 0) {
    marks.push_back(
        fmt::format("{} disturbed run{} left out", disturbed, disturbed == 1 ? "" : "s"));
  }
  if (verified.number(line.match->at(0).front()) == 0 ||
      verified.number(line.match->at(1).front()) == 0) {
    marks.emplace_back("not verified");
  }
  for (const std::size_t side : {0U, 1U}) {
    if (line.has_warnings.at(side) && line.judgement.verdict >= Verdict::fast) {
      marks.push_back("warning in " + side_names.at(side));
    }
  }
  return marks;
}

Comparison::Comparison(const Frame& standardized, const std::vector<Both<Rows>>& sides,
                       const Glossary& glossary, Thresholds thresholds, Keys by_columns)
    : frame(standardized), by(std::move(by_columns)), matching(match(frame, sides, glossary, by)),
      differences(differences_of(frame, matching)), warnings(warnings_of(frame, sides, by)) {
  const Runs runs{Observer(frame), NoiseFloors(frame), rows_with_warnings(frame)};
  // The batches get a thread of their own, which is felt from about 100,000 rows on.
  std::future<Measure> estimating = std::async(
      std::launch::async, [&] { return batches(frame, matching, runs, thresholds.batch); });
  measures.push_back(single_launches(frame, matching, runs, thresholds.single));
  measures.push_back(estimating.get());
  const auto lines = static_cast<double>(measures[0].lines.size() + measures[1].lines.size());
  std::future<void> judging =
      std::async(std::launch::async, [&] { judge_lines(measures[1], lines); });
  judge_lines(measures[0], lines);
  judging.get();
}

std::int64_t Comparison::count(Verdict verdict) const {
  std::int64_t sum = 0;
  for (const Measure& measure : measures) {
    sum += measure.count(verdict);
  }
  return sum;
}

bool Comparison::has_regression() const {
  return count(Verdict::slow) > 0 || !matching.broken.empty();
}

std::size_t Comparison::missing() const {
  return matching.unmatched[0].size() + matching.newly_skipped.size();
}

} // namespace gbench::analyze
