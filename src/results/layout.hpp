#pragma once

#include "results/spool.hpp"

#include <string>
#include <vector>

namespace gbench {

/// What a table for people shows: a column for what varies, and once what is constant.
class Layout {
public:
  struct Heading {
    Column column;
    std::string title;
    std::size_t width = 0;
  };

  /// Constants of one kind, each as "name value".
  struct Constants {
    std::string kind;
    Names items;
  };

  /// With `every_result` all results get a column, not just the headline ones.
  Layout(const Schema& schema, const RowSource& lines, bool every_result);

  /// The benchmark and the device, as far as they are constant.
  [[nodiscard]] const std::string& title() const { return title_; }
  [[nodiscard]] const std::vector<Constants>& constants() const { return constants_; }
  [[nodiscard]] const std::vector<Heading>& headings() const { return headings_; }
  [[nodiscard]] Names cells(const Row& line) const;

private:
  std::string title_;
  std::vector<Constants> constants_;
  std::vector<Heading> headings_;
};

/// A cell for people: rounded, with its unit.
std::string display(const Column& column, const Value& value);

} // namespace gbench
