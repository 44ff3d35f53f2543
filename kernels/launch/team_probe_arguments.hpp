#pragma once

// The host passes these arguments to the kernels of team_probe.cpp. This file is shared with the
// host.

#include "common/types.hpp"

struct TeamProbeState {
  u32 is_held;
  u32 is_released;
  /// After the probe, this says whether the team's last thread is still the one that was held.
  u32 is_same_thread;
};

struct TeamProbeArguments {
  TeamProbeState* state;
  /// How long the thread is held, on wall_clock().
  u64 ticks;
};
