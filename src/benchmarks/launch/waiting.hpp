#pragma once

// Cases of kernels that leave no result: they do nothing, or busy-wait.

#include "gbench/benchmark.hpp"

namespace gbench::launch {

/// An hour.
inline constexpr double max_microseconds = 3.6e9;

struct Waiting {
  /// An entry point of waiting_program.
  std::string kernel;
  double microseconds = 0;
  /// What the kernel itself repeats.
  std::uint64_t repeats = 1;
  /// What one launch of the case must count.
  std::uint64_t expected_count = 1;
  /// Makes the case's launch out of a launch of the kernel, such as a batch or a graph of them.
  std::function<std::function<void()>(std::function<void()>)> arrange =
      [](std::function<void()> launch) { return launch; };
};

Program waiting_program(DeviceKind kind);

/// The check arranges the kernel's counting twin in the same way, and compares the count.
Case make_waiting_case(Device& device, const Waiting& waiting);

} // namespace gbench::launch
