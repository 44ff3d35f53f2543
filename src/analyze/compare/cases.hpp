#pragma once

#include "analyze/frame.hpp"

namespace gbench::analyze {

/// Makes short names for the cases of a standardized frame, such as "stream triad, array-size
/// 4096". Each has its kernel, and then only the keys in which that kernel's cases differ.
class CaseNames {
public:
  /// Each of the `sets` has one row for each case. The `leading` keys are always named.
  CaseNames(const Frame& frame, const std::vector<Rows>& sets, const Keys& keys, Keys leading = {});

  /// A key that `row` lacks is taken from `other`.
  [[nodiscard]] std::string of(RowIndex row, RowIndex other) const;
  [[nodiscard]] std::string of(RowIndex row) const { return of(row, row); }

private:
  [[nodiscard]] std::string kernel_of(RowIndex row) const;

  const Series& families_;
  const Series& names_;
  const Series& metrics_;
  const Series& paths_;
  Keys leading_;
  std::map<std::string, Keys> keys_of_kernel_;
};

} // namespace gbench::analyze
