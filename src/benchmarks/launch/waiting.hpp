#pragma once

// Cases of kernels that leave no result: they do nothing, or busy-wait.

#include "gbench/benchmark.hpp"

namespace gbench::launch {

/// The longest wait is an hour.
inline constexpr double max_microseconds = 3.6e9;

struct Waiting {
  /// An entry point of waiting_programs.
  std::string kernel;
  double microseconds = 0;
  /// The barriers or tasks that the kernel itself repeats, if it has any.
  std::optional<std::uint64_t> repeats{};
  /// What one launch of the case must count.
  std::uint64_t expected_count = 1;
  /// Makes the case's launch out of a launch of the kernel, such as a batch or a graph of them.
  std::function<std::function<void()>(std::function<void()>)> arrange =
      [](std::function<void()> launch) { return launch; };
};

/// Returns the kernels to time, and those that check them.
std::vector<Program> waiting_programs(const Point& point, DeviceKind kind, const Names& kernels);

/// The check arranges the kernel's counting twin in the same way, and compares the count. It then
/// judges the timed kernel itself.
Case make_waiting_case(const Point& point, Device& device, const Waiting& waiting);

} // namespace gbench::launch
