#pragma once

#include "results/row.hpp"

#include <cstdio>
#include <functional>
#include <memory>

namespace gbench {

using RowVisitor = std::function<void(const Row&)>;
/// Gives the same rows each time that it is called.
using RowSource = std::function<void(const RowVisitor&)>;

/// Keeps rows in a temporary file, for formats that must see them all before they can print one.
class Spool {
public:
  Spool();

  using Place = long;

  Place add(const Row& row);
  [[nodiscard]] Row at(Place place) const;
  void replay(const RowVisitor& visit) const;
  /// Visits the rows in the order of Row::point, which brings a point's executions together.
  void replay_by_point(const RowVisitor& visit) const;

private:
  /// Returns false at the end of the file.
  bool read_next(Row& row) const;

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::uint64_t last_point_ = 0;
  bool is_ordered_by_point_ = true;
};

} // namespace gbench
