#pragma once

// What the host passes to the kernels of launch-latency and sleep. Shared with the host.

#include "common/types.hpp"

struct WaitArguments {
  /// How long to busy-wait, on wall_clock().
  u64 ticks;
  /// CPU only: the barriers in a region, or the tasks in a graph.
  u64 repeats;
  /// Each kernel has a twin, named NAME_counted, that adds what it ran here.
  u64* counter;
};
