#pragma once

// The cells of result rows that a check reads.

#include "analyze/frame.hpp"

#include <set>
#include <unordered_map>

namespace gbench::check {

/// Returns the columns that a check reads. A file's other columns need not be parsed.
const std::set<std::string>& columns_read();

/// A frame's columns by name, without a search for each cell.
class Columns {
public:
  explicit Columns(const analyze::Frame& frame) {
    for (const std::string& name : columns_read()) {
      series_.emplace(name, &frame[name]);
    }
  }

  const analyze::Series& operator[](std::string_view name) const { return *series_.at(name); }

private:
  std::unordered_map<std::string_view, const analyze::Series*> series_;
};

struct Cells {
  const Columns& columns;
  analyze::RowIndex row;

  [[nodiscard]] std::string text(std::string_view name) const { return columns[name].text(row); }
  [[nodiscard]] double number(std::string_view name) const { return columns[name].number(row); }
  [[nodiscard]] bool has(std::string_view name) const { return columns[name].has(row); }
  [[nodiscard]] bool is_on(std::string_view name) const { return number(name) == 1; }
  /// Neighbouring rows mostly agree, and then need not be looked at twice.
  [[nodiscard]] bool is_new(std::string_view name, std::optional<analyze::RowIndex> before) const {
    return has(name) && (!before || !columns[name].same(row, *before));
  }
};

} // namespace gbench::check
