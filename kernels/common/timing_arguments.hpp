#pragma once

#include "common/types.hpp"

/// This state lies in host memory that the GPU has mapped.
struct GateState {
  u32 open;
  u32 expired;
  /// Core cycles counted over `ticks` of the wall clock.
  u64 cycles;
  u64 ticks;
  u64 step_ticks;
};

struct GateArguments {
  GateState* state;
  u64 timeout_ticks;
  u64 probe_ticks;
};
