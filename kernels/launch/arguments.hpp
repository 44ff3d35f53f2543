#pragma once

// The host passes these arguments to the kernels of launch-latency and sleep. This file is shared
// with the host.

#include "common/types.hpp"

struct WaitArguments {
  /// How long to busy-wait, on wall_clock().
  u64 ticks;
  /// Only a CPU uses this. It is the number of barriers in a region, or of tasks in a graph.
  u64 repeats;
  /// Each kernel has a twin, named NAME_counted, that adds what it ran here.
  u64* counter;
};
