#pragma once

#include "backends/cpu/team.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace gbench {

/// An event of perf_event_open(2).
struct PerfEvent {
  /// Parses TYPE:CONFIG. Each part is made of numbers or the manual's names, with | and << between
  /// them. Throws InvalidPoint.
  explicit PerfEvent(const std::string& text);

  std::uint64_t type;
  std::uint64_t config;
};

/// Counts one event on each thread of a team: in user space, unless it happens only in the kernel.
class PerfCounter {
public:
  /// Throws PointFailure.
  PerfCounter(const PerfEvent& event, const Team& team);

  /// Returns the sum over the threads so far.
  [[nodiscard]] std::uint64_t total() const;

private:
  /// Each element owns a file descriptor.
  std::vector<std::shared_ptr<int>> descriptors_;
};

} // namespace gbench
