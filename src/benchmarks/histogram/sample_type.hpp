#pragma once

#include "benchmarks/data_type.hpp"

namespace gbench::histogram {

/// Holds every 64-bit integer and every double.
using Exact = long double;
/// Numbers a type's values in rising order, without gaps. An integer is its own rank.
using Rank = __int128_t;

/// The values that samples or levels can take.
class SampleType {
public:
  explicit SampleType(const std::string& name) : type_(&data_type(name)) {}

  const DataType* operator->() const { return type_; }

  /// These two give the widest range, from the lowest value to one past the highest.
  [[nodiscard]] Exact least_bound() const;
  [[nodiscard]] Exact greatest_bound() const;
  /// Returns why the number cannot be a bound or a level, or nothing.
  [[nodiscard]] std::string why_invalid(Exact bound) const;

  /// Returns the rank of the lowest value that is not below the bound. A sample reaches that value
  /// exactly when it reaches the bound.
  [[nodiscard]] Rank rank_from(Exact bound) const;
  [[nodiscard]] Exact value_at(Rank rank) const;
  /// Returns the ranks of the lowest and the highest value, which for floats are the infinities.
  [[nodiscard]] std::pair<Rank, Rank> extreme_ranks() const;
  /// Returns the value as it lies in memory, in the low bytes.
  [[nodiscard]] std::uint64_t bits(Rank rank) const;

private:
  const DataType* type_;
};

Exact exact_of(const Value& number);
Value value_of(Exact number);

} // namespace gbench::histogram
