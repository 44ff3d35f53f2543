#pragma once

// Matching finds the rows of two runs that measure the same thing.

#include "analyze/glossary.hpp"
#include "analyze/noise/change.hpp"

namespace gbench::analyze {

inline const Both<std::string> side_names{"REF", "NEW"};

struct Matching {
  /// Each side of a match has one ok row, or the rows of its repeated executions.
  std::vector<Both<Rows>> matches;
  /// Rows were matched on these columns, which are in the order for a table.
  Keys keys;
  /// This holds a row for each point that the other side lacks.
  Both<Rows> unmatched;
  /// This holds a row for each point that has a row without a time. If both sides have one, it is
  /// NEW's.
  Both<Rows> skipped;
  /// This holds a row of NEW for each point that is wrong, or that fails more often than in REF.
  Rows broken;
  /// This holds a row of NEW for each point that has a time in REF, and is skipped in NEW.
  Rows newly_skipped;
};

/// In a standardized frame, the rows before `first_new` are REF's. Puts gbench's and sbench's rows
/// into nvbench's terms if the other side has nothing else.
void align_with_nvbench(Frame& frame, RowIndex first_new, const Glossary& glossary);

/// `by` holds the columns whose values made the sides, if both are from one file. Those lead the
/// keys, and are not matched on.
Matching match(const Frame& frame, const std::vector<Both<Rows>>& sides, const Glossary& glossary,
               const Keys& by);

/// Returns a row of the side that has the key. In a sweep against a single point, only the sweep
/// has it.
RowIndex row_for(const Series& key, const Both<Rows>& match);

std::string missing_time_reason(const Frame& frame, RowIndex row);

} // namespace gbench::analyze
