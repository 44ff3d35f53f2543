#include "analyze/compare/comparison.hpp"

#include "analyze/aggregate.hpp"
#include "analyze/meaning.hpp"

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

bool is_in_both(const Series& series, const Both<Rows>& match) {
  return series.has_any(match[0]) && series.has_any(match[1]);
}

void add_line(Measure& measure, const Both<Rows>& match, const Series& times,
              const Series& noises) {
  const Both<Estimate> sides{estimate(times, noises, match[0]), estimate(times, noises, match[1])};
  if (sides[0].time > 0 && sides[1].time > 0) {
    measure.lines.push_back({&match, sides, judge(sides[0], sides[1], measure.threshold)});
    if (std::ranges::count(measure.statistics, times.name()) == 0) {
      measure.statistics.push_back(times.name());
    }
  }
}

/// Without medians, like is set against like: nvbench's `time` is a mean, and the others' is not.
Measure single_launches(const Frame& frame, const Matching& matching, double threshold) {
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
    add_line(measure, match, has_medians ? medians : others, noises);
  }
  return measure;
}

Measure batches(const Frame& frame, const Matching& matching, double threshold) {
  Measure measure{"batch", "Batches", threshold};
  const Series& times = frame[column::batch_time];
  const Series& noises = frame[column::batch_noise];
  for (const Both<Rows>& match : matching.matches) {
    add_line(measure, match, times, noises);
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
    if (kind == Kind::result || kind == Kind::counter || series.levels().size() < 2) {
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

} // namespace

std::int64_t Measure::count(Verdict verdict) const {
  return std::ranges::count(lines, verdict, &Line::verdict);
}

double Measure::mean_ratio() const {
  std::vector<double> ratios;
  ratios.reserve(lines.size());
  for (const Line& line : lines) {
    ratios.push_back(line.sides[1].time / line.sides[0].time);
  }
  return geometric_mean(ratios);
}

Names marks_of(const Measure::Line& line, const Series& verified) {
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

Comparison::Comparison(const Frame& standardized, const Both<Rows>& sides, const Glossary& glossary,
                       Thresholds thresholds)
    : frame(standardized), matching(match(frame, sides, glossary)),
      differences(differences_of(frame, matching)) {
  measures.push_back(single_launches(frame, matching, thresholds.single));
  measures.push_back(batches(frame, matching, thresholds.batch));
}

bool Comparison::has_regression() const {
  return std::ranges::any_of(
      measures, [](const Measure& measure) { return measure.count(Verdict::slow) > 0; });
}

} // namespace gbench::analyze
