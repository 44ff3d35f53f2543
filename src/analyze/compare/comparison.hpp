#pragma once

#include "analyze/compare/matching.hpp"
#include "analyze/compare/verdict.hpp"
#include "results/outputs.hpp"

namespace gbench::analyze {

/// A measure compares either single launches or batches, over the matches that have that time on
/// both sides.
struct Measure {
  struct Line {
    const Both<Rows>* match;
    Change change;
    /// The noises are only shown, and do not affect the verdict. They are NaN where the file gives
    /// none.
    Both<double> noises;
    /// Each is true if a row of that side has a warning.
    Both<bool> has_warnings;
    Judgement judgement{};
  };

  std::string name;
  std::string title;
  double threshold = 0;
  /// The times came from these columns.
  Names statistics{};
  std::vector<Line> lines{};

  [[nodiscard]] std::int64_t count(Verdict verdict) const;
  /// Returns the geometric mean of the new times over the reference's.
  [[nodiscard]] double mean_ratio() const;
};

/// Returns the notes that weaken the line's verdict.
Names marks_of(const Measure::Line& line, const Series& verified);

/// A difference is a column whose value is not the same on both sides of the matches.
struct Difference {
  std::string column;
  Both<std::vector<Value>> values;
};

struct SideWarning {
  std::size_t side;
  /// With --by, this is the side's value.
  std::string value;
  std::string text;
  std::size_t rows;
  std::size_t rows_of_side;
  /// This is empty if the side has only one device.
  std::string devices;
};

/// A comparison points into its frame and into itself, so it cannot be copied.
class Comparison {
public:
  struct Thresholds {
    double single;
    double batch;
  };

  /// The frame is standardized, and has the column `file_number`. With `by`, there is a pair of
  /// sides for each value of those columns but the first.
  Comparison(const Frame& standardized, const std::vector<Both<Rows>>& sides,
             const Glossary& glossary, Thresholds thresholds, Keys by_columns = {});
  Comparison(const Comparison&) = delete;
  Comparison& operator=(const Comparison&) = delete;
  ~Comparison() = default;

  [[nodiscard]] std::int64_t count(Verdict verdict) const;
  /// Checks whether a row is SLOW or wrong, or has begun to fail.
  [[nodiscard]] bool has_regression() const;
  /// Counts the rows that had a time in REF, and are gone from NEW or skipped there.
  [[nodiscard]] std::size_t missing() const;

  const Frame& frame;
  Keys by;
  Matching matching;
  std::vector<Measure> measures;
  std::vector<Difference> differences;
  std::vector<SideWarning> warnings;
};

/// With CSV, which holds only the lines, the rest goes to stderr if `with_notes`.
void write_comparison(const Comparison& comparison, const Both<std::string>& files, Format format,
                      Sink& sink, bool with_notes);

} // namespace gbench::analyze
