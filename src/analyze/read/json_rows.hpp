#pragma once

#include "analyze/read/builder.hpp"
#include "analyze/read/input.hpp"
#include "analyze/read/reader.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace gbench::analyze {

inline constexpr std::string_view samples_key = "sample-times";

/// Reads the rows of a JSON file that have the same keys as the row before them. This is several
/// times faster than the general parser, which copies every key and converts every number.
///
/// It takes only whole rows that are certainly valid. It leaves any other row to the general
/// parser, so that parser alone decides what is an error.
class RepeatedRows {
public:
  RepeatedRows(Input& input, Builder& builder, Source& source)
      : input_(input), builder_(builder), source_(source) {}

  /// The general parser calls this for each key of a row. Returns the key's column, which has no
  /// meaning for `samples_key`.
  Builder::Slot learn_key(std::size_t position, const std::string& name);

  /// The input must stand just after a row that had `key_count` keys. It is left just after the
  /// last row that was read. Throws Malformed.
  void read(std::size_t key_count);

private:
  struct Cell {
    std::string name{};
    /// This is the name as JSON writes it, with its quotes.
    std::string key{};
    Builder::Slot slot = 0;
    bool holds_samples = false;
    bool is_null = false;
    std::string_view text{};
    /// The value ends at this offset in the text of the row.
    std::size_t end = 0;
    /// These hold the last string that needed decoding, before and after that.
    std::string encoded{};
    std::string decoded{};
  };
  class Scanner;

  std::size_t scan_row(std::string_view text);
  void store_row(std::size_t length);

  Input& input_;
  Builder& builder_;
  Source& source_;
  std::vector<Cell> cells_;
  std::vector<std::string_view> samples_;
};

} // namespace gbench::analyze
