#include "analyze/compare/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gbench::analyze {
namespace {

/// SAME needs an interval within this many thresholds, so that it rules out a change that matters.
constexpr double same_within_thresholds = 2;

/// Returns the fewest executions a side that make the interval that narrow, or one more than the
/// limit.
std::int64_t executions_for(Evidence evidence, const Confidence& confidence, double half_width) {
  if (evidence.degrees_of_freedom() == 0) {
    const double within = evidence.error_within / std::numbers::sqrt2;
    evidence.scatter = std::max(evidence.floor.deviation, std::isinf(within) ? 0 : within);
  }
  const auto is_too_few = [&](std::int64_t executions) {
    evidence.counts = {static_cast<double>(executions), static_cast<double>(executions)};
    return evidence.half_width(confidence) >= half_width;
  };
  // Most rows of a large comparison end here.
  if (is_too_few(most_executions_needed)) {
    return most_executions_needed + 1;
  }
  std::int64_t too_few = 1;
  std::int64_t enough = most_executions_needed;
  while (enough - too_few > 1) {
    const std::int64_t middle =
        std::max(too_few + 1, static_cast<std::int64_t>(std::sqrt(too_few * enough)));
    (is_too_few(middle) ? too_few : enough) = middle;
  }
  return enough;
}

} // namespace

Judgement judge(const Change& change, const Confidence& confidence, double threshold) {
  const double logarithm = change.logarithm();
  const double half_width = change.evidence.half_width(confidence);
  Judgement judgement{.low = std::expm1(logarithm - half_width),
                      .high = std::expm1(logarithm + half_width)};
  // 101 against 100 is a change of just over 1% once it is rounded.
  const bool is_beyond = std::abs(change.fraction()) - 1e-12 > threshold;
  const double needed_width =
      is_beyond ? std::abs(logarithm)
                : std::log1p(same_within_thresholds * threshold) - std::abs(logarithm);
  if (half_width < needed_width) {
    const Verdict changed = logarithm > 0 ? Verdict::slow : Verdict::fast;
    judgement.verdict = is_beyond ? changed : Verdict::same;
    return judgement;
  }
  Evidence evidence = change.evidence;
  std::int64_t needed = executions_for(evidence, confidence, needed_width);
  if (needed > most_executions_needed && evidence.floor.is_host_timed && !evidence.is_paired) {
    evidence.is_paired = true;
    judgement.needs_pairing = true;
    needed = executions_for(evidence, confidence, needed_width);
  }
  const auto taken =
      static_cast<std::int64_t>(std::ranges::min(evidence.counts)) + change.disturbed;
  judgement.executions_needed = std::min(std::max(needed, taken + 1), most_executions_needed);
  return judgement;
}

} // namespace gbench::analyze
