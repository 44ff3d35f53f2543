#pragma once

// A history holds the times of many runs, case by case, and the runs at which they stepped.

#include "analyze/compare/cases.hpp"
#include "analyze/glossary.hpp"
#include "analyze/history/levels.hpp"

#include <memory>

namespace gbench::analyze {

/// A trend follows either the single launches or the batches of one case.
struct Trend {
  std::string measure;
  /// For each run that has this time, these hold its position among all runs, one of its rows, and
  /// the time.
  std::vector<std::size_t> runs{};
  Rows rows{};
  std::vector<double> times{};
  /// For each of those runs, this holds the warnings of its rows, joined as in a cell.
  std::vector<Value> warnings{};
  std::vector<Step> steps{};
  /// The latest run alone is off the level. The next run will show whether that is a step.
  std::optional<Change> unconfirmed{};
  /// The recent runs no longer have this case, so it fails no gate.
  bool is_retired = false;

  [[nodiscard]] bool ends_slower() const {
    return !is_retired && !steps.empty() && steps.back().is_latest &&
           steps.back().change.fraction() > 0;
  }
};

/// A level needs two runs, and a step two levels.
inline constexpr std::size_t fewest_runs_for_step = 4;

/// A history points into its frame, so the frame must outlive it.
class History {
public:
  /// The frame is standardized, and has the columns of its files. `threshold` is a fraction.
  History(const Frame& standardized, const Glossary& glossary, double threshold);

  /// Checks whether a case's latest level is slower than the one before, or its latest run is
  /// broken.
  [[nodiscard]] bool has_regression() const;
  /// Returns a row for each step, in the order of the runs. `with_warnings` adds the warnings of
  /// its first run.
  [[nodiscard]] Frame step_table(bool with_warnings = false) const;
  [[nodiscard]] std::string name_of(RowIndex row) const { return names_->of(row); }
  /// Names a run by its date, its file and its tags.
  [[nodiscard]] std::string describe_run(RowIndex row) const;
  [[nodiscard]] std::string tags_of(RowIndex row) const;
  /// Returns the position of the row's run.
  [[nodiscard]] std::size_t run_of(RowIndex row) const {
    return static_cast<std::size_t>(run_numbers_.number(row));
  }

  const Frame& frame;
  /// This holds one row of each run, in order.
  Rows runs;
  std::size_t cases = 0;
  std::size_t retired_cases = 0;
  std::vector<Trend> trends;
  /// These rows of a case's latest run are wrong, or fail where an earlier run did not.
  Rows broken;

private:
  [[nodiscard]] Keys keys_within_runs(const Rows& rows, Keys setup) const;
  [[nodiscard]] double first_recent_run(const std::vector<Rows>& all_cases) const;
  void add_case(const Rows& rows, double first_recent);
  void find_all_steps(double threshold);

  /// This holds the position of each row's run.
  Series run_numbers_;
  Keys keys_;
  Keys tags_;
  std::unique_ptr<CaseNames> names_;
};

} // namespace gbench::analyze
