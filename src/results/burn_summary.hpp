#pragma once

#include "results/layout.hpp"
#include "results/page.hpp"
#include "results/row.hpp"

#include <cmath>
#include <set>

namespace gbench {

/// Returns an interval's throughput, or its bandwidth if it has none.
Rate burn_rate(const Row& row);

/// The rates of a burn's intervals, in order.
class BurnRates {
public:
  void add(double rate) { rates_.push_back(rate); }
  [[nodiscard]] bool empty() const { return rates_.empty(); }
  [[nodiscard]] std::size_t size() const { return rates_.size(); }
  [[nodiscard]] double first() const { return rates_.front(); }
  /// The median of the last quarter, by when the device has warmed up.
  [[nodiscard]] double sustained() const;

private:
  std::vector<double> rates_;
};

/// A line for each burn on each device.
class BurnSummary {
public:
  /// It passes over the rows of other benchmarks.
  void add(const Row& row);
  void print(Page& page) const;

private:
  struct Burn {
    std::string label;
    BurnRates rates{};
    std::string unit{};
    double peak_watts = NAN;
    double peak_celsius = NAN;
    std::set<std::string> reasons{};
    double errors = 0;
    bool has_failed = false;
    /// The latest row that has results.
    Row last{};
  };

  static Names findings_of(const Burn& burn);

  /// The key is the point and the execution.
  std::map<std::pair<std::uint64_t, double>, Burn> burns_;
};

} // namespace gbench
