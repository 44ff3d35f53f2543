#include "common/gpu.hpp"
#include "common/timing_arguments.hpp"

/// Returns the first value of the wall clock that is at least `ticks` after `start`.
DEVICE u64 wait_for_ticks(u64 start, u64 ticks) {
  u64 now = wall_clock();
  while (now - start < ticks) {
    now = wall_clock();
  }
  return now;
}

/// Holds the stream until the host has queued a whole sample. Meanwhile it measures the core's
/// clock, from one edge of the wall clock to another so that a coarse step costs no accuracy.
KERNEL void gate(GateArguments arguments) {
  volatile GateState* state = arguments.state;
  const u64 before = wall_clock();
  const u64 start = wait_for_ticks(before, 1);
  const u64 first_cycle = core_cycles();
  const u64 end = wait_for_ticks(start, arguments.probe_ticks);
  state->cycles = (core_cycles() - first_cycle) & core_cycle_mask;
  state->ticks = end - start;
  state->step_ticks = start - before;
  state->expired = 0;
  while (state->open == 0) {
    if (wall_clock() - start > arguments.timeout_ticks) {
      state->expired = 1;
      return;
    }
  }
}

KERNEL void read_wall_clock(GateArguments arguments) {
  arguments.state->ticks = wall_clock();
}
