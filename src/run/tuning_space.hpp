#pragma once

#include "run/job.hpp"
#include "sweep/search.hpp"

namespace gbench {

/// Returns the benchmark's options that have values to try, and that the settings leave unset.
Parameters searched_options(const Benchmark& benchmark, const Settings& settings);

/// The values that --tune may give a point's unset options: a dimension for each option, or for
/// each slot of a tuple.
class TuningSpace {
public:
  /// `defaults` is the plan of the point as it was typed.
  TuningSpace(const Job& job, Point typed, const Plan& defaults);

  [[nodiscard]] Position sizes() const;
  [[nodiscard]] const Position& start() const { return start_; }

  struct Candidate {
    /// The point as it would be typed.
    Point point;
    CheckedPoint checked;
  };
  /// Returns nothing if the benchmark refuses those values.
  [[nodiscard]] std::optional<Candidate> at(const Position& position) const;

private:
  struct Dimension {
    const Parameter* parameter;
    std::vector<Value> values;
  };

  void add(const Parameter& parameter, std::size_t slot, const Value& chosen);
  [[nodiscard]] Point point_at(const Position& position, bool changes_only) const;

  const Job& job_;
  Point typed_;
  std::vector<Dimension> dimensions_;
  Position start_;
};

} // namespace gbench
