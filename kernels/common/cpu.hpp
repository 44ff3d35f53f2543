#pragma once

// The prelude of every CPU kernel.

#include "common/team.hpp"
#include "common/types.hpp"

#include <ctime>
#include <omp.h>

#define KERNEL extern "C"
#define MEMBER inline __attribute__((always_inline))
#define DEVICE static MEMBER

#include "common/builtin_math.hpp"

/// Returns the nanoseconds on the steady clock.
DEVICE u64 wall_clock() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (static_cast<u64>(now.tv_sec) * 1000000000U) + static_cast<u64>(now.tv_nsec);
}

struct Share {
  u64 begin;
  u64 end;
};

/// Returns the calling thread's contiguous part of [0, size), cut at multiples of `granule`.
/// Filling and computing both use it, so each thread works on the pages that it touched first.
DEVICE Share thread_share(u64 size, u64 granule) {
  const auto threads = static_cast<u64>(omp_get_num_threads());
  const auto thread = static_cast<u64>(omp_get_thread_num());
  const u64 granules = size / granule;
  const u64 end = thread + 1 == threads ? size : granules * (thread + 1) / threads * granule;
  return {granules * thread / threads * granule, end};
}
