#pragma once

#include "analyze/noise/change.hpp"

namespace gbench::analyze {

enum class Verdict : std::uint8_t { same, unsure, fast, slow };
inline const Names verdict_names{"SAME", "UNSURE", "FAST", "SLOW"};

inline const std::string& name_of(Verdict verdict) {
  return verdict_names[static_cast<std::size_t>(verdict)];
}

struct Judgement {
  Verdict verdict = Verdict::unsure;
  /// These are the ends of the change's interval, as fractions.
  double low = 0;
  double high = 0;
  /// This many executions a side would settle an UNSURE verdict, if the change stayed as it is.
  std::int64_t executions_needed = 0;
  /// Because of drift, they would do so only if the sides took turns.
  bool needs_pairing = false;
};

/// This limits `executions_needed`, because a change right at the threshold is never settled.
inline constexpr std::int64_t most_executions_needed = 10'000;

/// `threshold` is a fraction.
Judgement judge(const Change& change, const Confidence& confidence, double threshold);

} // namespace gbench::analyze
