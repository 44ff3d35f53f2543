#pragma once

// The host's side of kernels/launch/team_probe.cpp.

#include "gbench/benchmark.hpp"

namespace gbench::launch {

Program team_probe_program();

/// The team must have at least two threads.
class TeamProbe {
public:
  explicit TeamProbe(Device& device);

  /// Returns false only if it is certain that a thread of the team took no part in the launch.
  [[nodiscard]] bool may_use_whole_team(const std::function<void()>& launch) const;

private:
  Device* device_;
  Kernel hold_;
  Kernel end_;
  Buffer state_;
};

} // namespace gbench::launch
