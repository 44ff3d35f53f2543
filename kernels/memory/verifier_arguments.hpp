#pragma once

// This file is shared with the host.

#include "common/pattern_arguments.hpp"

/// A random order of the cache lines of a working set.
struct Cycle {
  u64 lines;
  /// The bits that it takes to number the pairs of lines.
  u32 bits;
  u64 seed;
};

constexpr u32 cycle_rounds = 4;
constexpr u64 cycle_factor = 0xD1342543DE82EF95ULL;
constexpr u64 inverse_cycle_factor = 0x572B5EE77A54E3BDULL;
static_assert(cycle_factor * inverse_cycle_factor == 1, "one undoes the other");

/// The line that has that position in the cycle.
///
/// A CPU that misses a line may fetch its neighbour too. So the two lines of a pair are half a lap
/// apart, and the second has left any cache that the working set does not fit.
HOST_DEVICE u64 line_at(const Cycle& cycle, u64 position) {
  const u64 pairs = cycle.lines / 2;
  if (position == 2 * pairs) {
    return position;
  }
  const u64 half = position < pairs ? 0 : 1;
  const u64 mask = (u64{1} << cycle.bits) - 1;
  u64 pair = position - (half * pairs);
  // Each round permutes the numbers up to the mask. Those beyond the last pair are walked through.
  do {
    for (u32 round = 0; round < cycle_rounds; ++round) {
      pair = ((pair * cycle_factor) + (cycle.seed >> (8 * round))) & mask;
      pair ^= pair >> ((cycle.bits / 2) + 1);
    }
  } while (pair >= pairs);
  return (2 * pair) + (half ^ (random_word(cycle.seed, pair) & 1U));
}

/// The inverse of `line_at`.
HOST_DEVICE u64 position_of(const Cycle& cycle, u64 line) {
  const u64 pairs = cycle.lines / 2;
  if (line == 2 * pairs) {
    return line;
  }
  const u64 mask = (u64{1} << cycle.bits) - 1;
  u64 pair = line / 2;
  const u64 half = (line ^ random_word(cycle.seed, pair)) & 1U;
  do {
    for (u32 round = cycle_rounds; round-- > 0;) {
      pair ^= pair >> ((cycle.bits / 2) + 1);
      pair = ((pair - (cycle.seed >> (8 * round))) * inverse_cycle_factor) & mask;
    }
  } while (pair >= pairs);
  return pair + (half * pairs);
}

struct CycleArguments {
  u8* first_line;
  u64 line_bytes;
  Cycle cycle;
  /// `touch_cycle` loads this many lines, from that position on.
  u64 count;
  u64 position;
  Findings* findings;
};

struct PartSumArguments {
  Pattern pattern;
  u64 granules;
  u32 parts;
  /// Each part is summed in this many pieces.
  u32 pieces;
  u32* sums;
};
