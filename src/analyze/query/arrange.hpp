#pragma once

// These are the steps that `analyze print` applies to a frame after the filter.

#include "analyze/aggregate.hpp"

namespace gbench::analyze {

struct Arrangement {
  Names groups{};
  /// Groups by every parameter that varies, before any named groups.
  bool auto_group = false;
  Aggregation aggregation = Aggregation::median;
  bool unstack = false;
  Names selection{};
  bool sort = false;

  [[nodiscard]] bool pools() const { return auto_group || !groups.empty(); }
};

/// Throws UsageError for an unknown column.
Keys group_keys(const Frame& frame, const Arrangement& how);

struct Arranged {
  Frame frame;
  /// The caption says what a pivot's columns are. It becomes the table's title.
  std::string caption{};
};

/// Drops constant columns, groups, unstacks, selects and sorts. Throws UsageError.
Arranged arrange(Frame frame, const Arrangement& how);

/// Returns the name and value of each constant column, or of those selected, sorted by name.
Frame common_values(const Frame& frame, const Names& selection);

} // namespace gbench::analyze
