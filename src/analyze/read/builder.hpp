#pragma once

#include "analyze/frame.hpp"
#include "analyze/glossary.hpp"
#include "gbench/errors.hpp"

#include <deque>
#include <unordered_map>

namespace gbench::analyze {

/// This error is a fault in a file's content. The reader that catches it adds the file and the
/// line.
struct Malformed : Error {
  using Error::Error;
};

/// Gathers the cells of any number of files into one frame, with the union of their columns.
class Builder {
public:
  using Slot = std::size_t;

  /// Unless it `infers` their type, unknown columns are text. With `only`, the frame gets no
  /// others.
  explicit Builder(const Glossary& glossary, bool infers = true,
                   const std::set<std::string>* only = nullptr)
      : glossary_(glossary), infers_(infers), only_(only) {}

  [[nodiscard]] const Glossary& glossary() const { return glossary_; }
  [[nodiscard]] RowIndex rows() const { return rows_; }

  /// `decimal_mark` is 0 where the file's numbers must show it.
  void start_file(char decimal_mark);

  /// Call this for a benchmark that the catalogue lacks, whose options may have any type.
  void infer_option_types() { infers_option_types_ = true; }

  /// Call this for a header that is as gbench wrote it. A name in another spelling is then the
  /// user's.
  void keep_spelling() { keeps_spelling_ = true; }

  Slot column(std::string_view name);
  /// Returns the column of one of nvbench's axes, which is part of the problem whatever its name.
  Slot axis(std::string_view name);
  /// Returns the column of an nvbench result that gbench does not have. It becomes an axis if
  /// another file shows that it is one.
  Slot result(std::string_view name);
  [[nodiscard]] const std::string& name(Slot slot) const { return stores_[slot].column.name; }
  [[nodiscard]] bool wants(Slot slot) const { return stores_[slot].is_wanted; }

  /// Reads the text as its column's type. Throws Malformed.
  void put(Slot slot, std::string_view text);
  /// Returns the number that the text spells, or NaN if it says that there is none. Throws
  /// Malformed.
  double number(Slot slot, std::string_view text);
  void put_number(Slot slot, double number);
  void end_row() { ++rows_; }
  void drop_row();

  Frame finish() &&;

private:
  struct Store {
    Column column;
    bool inferred = false;
    bool is_known = false;
    bool is_plain = false;
    bool keeps_spelling = false;
    bool is_wanted = true;
    bool whole = true;
    std::vector<double> numbers{};
    /// Level 0 is the missing value.
    std::vector<Value> levels{Value{}};
    std::vector<std::uint32_t> codes{};
    std::unordered_map<std::string, std::uint32_t> code_of_text{};
    /// Most cells repeat the one above them.
    std::string last_text{};
    std::uint32_t last_code = 0;
  };

  Slot add(Store store);
  Slot add_from_nvbench(const std::string& title, Kind kind);
  Value parse_number(std::string_view text);
  Value interpret(const Store& store, std::string_view text);

  const Glossary& glossary_;
  bool infers_;
  const std::set<std::string>* only_;
  bool infers_option_types_ = false;
  bool keeps_spelling_ = false;
  std::deque<Store> stores_;
  std::unordered_map<std::string, Slot> slot_of_spelling_;
  /// This maps each name, in lower case, to the first column that had it.
  std::unordered_map<std::string, Slot> slot_of_name_;
  /// The key is the title's letters and digits.
  std::unordered_map<std::string, Slot> slot_of_nvbench_title_;
  RowIndex rows_ = 0;
  char decimal_mark_ = 0;
};

/// Checks whether a cell is empty, or has a word such as `nan`.
bool says_missing(std::string_view text);

/// Returns them in lower case. They are what stays of a title when a script has renamed `GPU Time
/// (sec)` to `gpu_time_sec`.
std::string letters_and_digits(std::string_view title);

/// Throws Malformed for a version that this release does not know.
void check_format_version(double version);

} // namespace gbench::analyze
