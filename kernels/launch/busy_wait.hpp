#pragma once

// Needs a prelude before it, for wall_clock().

#include "launch/arguments.hpp"

DEVICE void busy_wait(u64 ticks) {
  const u64 start = wall_clock();
  while (wall_clock() - start < ticks) {
  }
}
