#pragma once

#include "results/page.hpp"
#include "results/report.hpp"

#include <string>
#include <vector>

namespace gbench {

struct TableChoices {
  Report report = Report::all_medians;
  /// This is empty unless --columns chooses.
  Schema columns{};
  Names given_options{};
  /// Otherwise the settings are what the user gave, and what gbench chose.
  bool shows_every_setting = true;
};

/// What a table for people shows: a column for what varies, and once what is constant.
class Layout {
public:
  Layout(const Schema& schema, const RowSource& lines, const TableChoices& choices);

  /// The benchmark and the device, as far as they are constant.
  [[nodiscard]] const std::string& title() const { return title_; }
  /// Returns the constant values of each kind, as "name value".
  [[nodiscard]] const std::vector<Facts>& constants() const { return constants_; }
  [[nodiscard]] const std::vector<Grid::Heading>& headings() const { return headings_; }
  [[nodiscard]] Names cells(const Row& line) const;

private:
  std::string title_;
  std::vector<Facts> constants_;
  Schema columns_;
  std::vector<Grid::Heading> headings_;
};

/// How soon a narrow terminal leaves the column out, as in Grid::Heading.
int rank_of(const Column& column);

/// A cell for people: rounded, with its unit.
std::string display(const Column& column, const Value& value);

struct Rate {
  double number;
  std::string unit;
};

/// Files hold GFLOP/s and GOP/s. People read TFLOP/s and TOP/s, once a rate has reached one.
bool reaches_trillions(const Rate& rate);
/// A rate in any other unit stays as it is.
Rate in_trillions(const Rate& rate);

} // namespace gbench
