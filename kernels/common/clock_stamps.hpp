#pragma once

// With these stamps a GPU kernel reports the clock that it ran at. This file is shared with the
// host.

#include "common/types.hpp"

struct ClockStamp {
  u64 cycles;
  u64 ticks;
};

struct ClockStamps {
  ClockStamp start;
  ClockStamp end;
};

#ifdef DYNAMIC_SHARED
/// Every thread may call it. Only the grid's first one writes.
DEVICE void stamp_clocks(ClockStamp& stamp) {
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    stamp = {core_cycles(), wall_clock()};
  }
}
#endif
