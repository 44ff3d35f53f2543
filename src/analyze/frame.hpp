#pragma once

// A frame holds result files in memory, column by column.

#include "results/row.hpp"

#include <cstdint>
#include <span>
#include <string_view>

namespace gbench::analyze {

using RowIndex = std::uint32_t;
using Rows = std::vector<RowIndex>;

/// Orders values: switches come first, then numbers, then text, and missing values last.
bool precedes(const Value& left, const Value& right);

/// A series is one column. Results are stored as plain numbers. Options repeat, so their distinct
/// values (the levels) are stored once, and each row holds a code. Codes sort as their levels do.
class Series {
public:
  /// Makes a column in which every cell is missing.
  Series() = default;
  /// NaN stands for a missing cell.
  Series(Column column, std::vector<double> numbers, bool whole = false);
  /// The levels may be in any order, repeated or unused.
  Series(Column column, std::vector<Value> levels, std::vector<std::uint32_t> codes);
  static Series of_values(Column column, std::vector<Value> values);

  [[nodiscard]] const Column& column() const { return column_; }
  [[nodiscard]] const std::string& name() const { return column_.name; }

  [[nodiscard]] Value at(RowIndex row) const;
  [[nodiscard]] std::string text(RowIndex row) const { return to_text(at(row)); }
  /// A switch is 0 or 1, and text is NaN.
  [[nodiscard]] double number(RowIndex row) const;
  [[nodiscard]] bool has(RowIndex row) const;
  [[nodiscard]] bool same(RowIndex left, RowIndex right) const;
  [[nodiscard]] bool before(RowIndex left, RowIndex right) const;

  [[nodiscard]] bool has_any(std::span<const RowIndex> rows) const;
  [[nodiscard]] bool varies(std::span<const RowIndex> rows) const;
  /// Returns the sorted values of those rows, without the missing value.
  [[nodiscard]] std::vector<Value> distinct(std::span<const RowIndex> rows) const;

  template <class T>
  [[nodiscard]] bool holds() const {
    for (const Value& level : levels_) {
      if (std::holds_alternative<T>(level)) {
        return true;
      }
    }
    return !numbers_.empty() &&
           (whole_ ? std::is_same_v<T, std::int64_t> : std::is_same_v<T, double>);
  }

  /// A series of plain numbers has no levels.
  [[nodiscard]] const std::vector<Value>& levels() const { return levels_; }
  [[nodiscard]] std::uint32_t code(RowIndex row) const { return codes_[row]; }

  [[nodiscard]] Series take(std::span<const RowIndex> rows) const;
  /// Returns the same values in a column that has another meaning.
  [[nodiscard]] Series declared_as(Column column) const;

private:
  Column column_;
  std::vector<double> numbers_;
  bool whole_ = false;
  std::vector<Value> levels_;
  std::vector<std::uint32_t> codes_;
};

using Keys = std::vector<const Series*>;

struct Frame {
  std::size_t size = 0;
  std::vector<Series> columns{};

  /// Returns null if there is no such column.
  [[nodiscard]] const Series* find(std::string_view name) const;
  /// Ignores letter case, but prefers a column with the same spelling.
  [[nodiscard]] const Series* find_in_any_case(std::string_view name) const;
  /// A column that is not there reads as missing.
  const Series& operator[](std::string_view name) const;
  /// Finds a column that the user named. Throws a UsageError that suggests the nearest name.
  [[nodiscard]] const Series& require(std::string_view name) const;

  [[nodiscard]] Rows all_rows() const;
  /// Replaces the column of that name, or adds one.
  void set(Series series);
  [[nodiscard]] Frame take(std::span<const RowIndex> rows) const;
  /// Works like `take`, but in place, so that the memory never holds two frames.
  void keep(std::span<const RowIndex> rows);
};

/// Groups the rows that agree in all keys. The groups are sorted by the keys, and the rows of a
/// group keep their order.
std::vector<Rows> group_rows(Rows rows, Keys keys);

/// Returns the fewest candidates that split each set of rows as far as all of them would. It
/// prefers the earlier ones.
Keys distinguishing_keys(const std::vector<Rows>& sets, const Keys& candidates);

/// Returns the column's numbers in those rows, without the missing ones.
std::vector<double> numbers_of(const Series& series, std::span<const RowIndex> rows);

} // namespace gbench::analyze
