#pragma once

// A kernel that leaves no result shows what it did only by the time that it takes. These checks
// launch the very entry point that the samples have timed.

#include "benchmarks/launch/team_probe.hpp"
#include "launch/arguments.hpp"

namespace gbench::launch {

/// An entry point that is timed, and its twin, which does the same work and counts it.
struct Twins {
  Kernel timed;
  Kernel counted;
};

struct TimedKernel {
  Device& device;
  Twins tested;
  /// gbench's own kernels. They are set if --kernel-dir or --compiler-flags may have changed the
  /// tested ones.
  std::optional<Twins> built_in;
  /// This is set only if there is a built-in kernel, and a CPU's team has several threads.
  std::optional<TeamProbe> team_probe;
  /// The memory in which the counting kernels count.
  Buffer counter;
  /// The time that the row's own kernel waits.
  double seconds;
  /// The barriers or tasks in one of the row's launches, each of which waits. It is unset for a
  /// kernel that has neither.
  std::optional<std::uint64_t> repeats;
};

u64 ticks_for(Device& device, double seconds);

/// Noise only adds time, and a verdict that a kernel differs from the built-in one needs at least
/// 40 rounds in which the two take turns.
Mismatch check_timed_kernel(const TimedKernel& kernel, const TimeOf& time_of);

} // namespace gbench::launch
