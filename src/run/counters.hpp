#pragma once

// This file adds the columns of --counters and --metrics to a row.

#include "backends/backend.hpp"
#include "results/row.hpp"

namespace gbench {

/// Throws InvalidPoint where the point asks for counters, and can have none.
void check_counter_options(const Point& point, const DeviceInfo& device);

/// Returns the result columns that the point's options ask for.
Schema counter_columns(const Point& point);

/// The counters of one case. Where they cannot be read, a note says why, once for each process.
class Counters {
public:
  /// Throws UsageError for a metric that the GPU lacks, so make it before the samples.
  Counters(const Point& point, OpenDevice& device);

  void add_to(Row& row, const CounterReader::Replay& replay) const;

private:
  const Point& point_;
  Names metrics_;
  std::unique_ptr<CounterReader> reader_;
};

} // namespace gbench
