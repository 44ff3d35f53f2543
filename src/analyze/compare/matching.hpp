#pragma once

// Which rows of two runs are about the same thing.

#include "analyze/frame.hpp"
#include "analyze/glossary.hpp"

#include <array>

namespace gbench::analyze {

/// Something of each side: first REF's, then NEW's.
template <class T>
using Both = std::array<T, 2>;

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
};

/// In a standardized frame, the rows before `first_new` are REF's. Puts gbench's and sbench's rows
/// into nvbench's terms if the other side has nothing else.
void align_with_nvbench(Frame& frame, RowIndex first_new, const Glossary& glossary);

Matching match(const Frame& frame, const Both<Rows>& sides, const Glossary& glossary);

/// The side that has the key: in a sweep against a single point, only the sweep does.
RowIndex row_for(const Series& key, const Both<Rows>& match);

/// Why a skipped row has no time.
std::string fate_of(const Frame& frame, RowIndex row);

} // namespace gbench::analyze
