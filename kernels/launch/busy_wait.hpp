#pragma once

// Include a prelude before this file, for wall_clock().

#include "launch/arguments.hpp"

DEVICE void busy_wait(u64 ticks) {
  const u64 start = wall_clock();
  while (wall_clock() - start < ticks) {
  }
}
