#pragma once

// Which rows of two runs are about the same thing.

#include "analyze/glossary.hpp"
#include "analyze/noise/change.hpp"

namespace gbench::analyze {

inline const Both<std::string> side_names{"REF", "NEW"};

struct Matching {
  /// Each match's ok rows: one on a side, or its repeated executions.
  std::vector<Both<Rows>> matches;
  /// The columns that rows were matched on, in the order for a table.
  Keys keys;
  /// A row for each point that the other side lacks.
  Both<Rows> unmatched;
  /// A row for each point that has a row without a time: NEW's, if both sides do.
  Both<Rows> skipped;
  /// A row of NEW for each point that is wrong, or that fails more often than in REF.
  Rows broken;
  /// A row of NEW for each point that REF has a time for, and NEW has skipped.
  Rows newly_skipped;
};

/// In a standardized frame, the rows before `first_new` are REF's. Puts gbench's and sbench's rows
/// into nvbench's terms if the other side has nothing else.
void align_with_nvbench(Frame& frame, RowIndex first_new, const Glossary& glossary);

/// `by` holds the columns whose values made the sides, if both are from one file. Those lead the
/// keys, and are not matched on.
Matching match(const Frame& frame, const std::vector<Both<Rows>>& sides, const Glossary& glossary,
               const Keys& by);

/// The side that has the key: in a sweep against a single point, only the sweep does.
RowIndex row_for(const Series& key, const Both<Rows>& match);

/// Why a skipped row has no time.
std::string fate_of(const Frame& frame, RowIndex row);

} // namespace gbench::analyze
