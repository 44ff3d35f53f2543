#pragma once

#include "gbench/errors.hpp"
#include "gbench/value.hpp"

#include <functional>
#include <vector>

namespace gbench {

/// The message gives the cause, and how to get the counters. The times of a row still stand.
struct NoCounters : Error {
  using Error::Error;
};

/// A GPU's hardware counters, set up for a list of metrics.
class CounterReader {
public:
  /// One pass of a launch. Only the kernels that `launch` starts are counted.
  struct Replay {
    std::function<void()> before;
    /// Returns when the GPU has finished.
    std::function<void()> launch;
    std::function<void()> after;
  };

  /// The values of the metrics, in the order of the list.
  using KernelCounts = std::vector<double>;

  CounterReader() = default;
  CounterReader(const CounterReader&) = delete;
  CounterReader& operator=(const CounterReader&) = delete;
  virtual ~CounterReader() = default;

  /// Replays until all metrics are known, and gives them for each kernel. Throws NoCounters.
  virtual std::vector<KernelCounts> read(const Replay& replay) = 0;
};

} // namespace gbench
