#pragma once

#include "sweep/progression.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace gbench {

/// A typed word, taken apart but not yet read as any type.
struct RangeText {
  bool bracketed = false;
  /// The n of `[n=1-4]` and of `[n=]`.
  std::string name;
  std::string body;

  [[nodiscard]] bool refers_to_name() const { return !name.empty() && body.empty(); }
};

RangeText read_range_text(const Parameter& parameter, std::string_view word);

/// The values that one word gives an option, or one slot of a tuple.
class Range {
public:
  /// Throws UsageError.
  Range(const Parameter& parameter, const RangeText& text);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Value at(std::uint64_t index) const;

private:
  std::vector<Progression> items_;
  std::uint64_t size_ = 0;
};

} // namespace gbench
