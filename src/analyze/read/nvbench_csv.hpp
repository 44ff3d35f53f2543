#pragma once

#include "analyze/read/builder.hpp"
#include "analyze/read/csv_parser.hpp"

namespace gbench::analyze::nvbench {

/// Checks whether a title is one that only nvbench's CSV has.
bool is_own_title(std::string_view title);

/// nvbench quotes nothing, so the commas of a type such as `pair<int, float>` split its cell. This
/// joins the fields between brackets again.
Names with_brackets_joined(Fields fields);

/// nvbench adds a column when a benchmark first needs it. So the axes of a later benchmark stand
/// among the results of earlier ones, a title may repeat, and only the cells show which is which.
/// The rows are therefore kept until the file ends.
class CsvTable {
public:
  /// A column with an empty title is passed over. Throws Malformed.
  explicit CsvTable(const Names& header);

  void add(Fields fields);
  /// Once all rows are there, decides what each column is.
  void find_columns(Builder& builder);
  /// Throws Malformed.
  void put_row(std::size_t row, Builder& builder) const;

private:
  struct Field {
    std::string title;
    /// The key is the title's letters and digits, in lower case.
    std::string key;
    /// The meaning is nvbench's tag for a result, or gbench's column for a label. It is empty for
    /// any other column.
    std::string meaning{};
    bool is_axis = false;
    Names cells{};
    Builder::Slot slot = 0;

    [[nodiscard]] bool is_custom() const { return meaning.empty() && !key.empty(); }
  };
  using Places = std::vector<std::size_t>;

  void find_meanings();
  void find_axes_in_header();
  void join_repeated_columns();
  void find_axes_in_cells();
  void find_axes_of_benchmark(const Places& rows, const std::vector<Field*>& candidates);
  [[nodiscard]] std::string_view cell(const std::string& meaning, std::size_t row) const;

  std::vector<Field> fields_;
};

} // namespace gbench::analyze::nvbench
