#pragma once

// This file is shared with the host.

#include "common/clock_stamps.hpp"
#include "common/host_device.hpp"

/// Where a walk through the cycle is. Each launch goes on from here.
struct Walk {
  /// The address of a cache line, whose first word holds the address of the next.
  u64 place;
  /// The sum of all addresses that the walk has loaded.
  u64 checksum;
};

struct LatencyArguments {
  Walk* walk;
  u64 loads;
  /// A GPU's first cache is empty when a kernel starts. So these lines are loaded before the walk,
  /// by all threads at once.
  const u8* first_line;
  u32 lines_to_preload;
  u32 line_bytes;
  ClockStamps* clocks;
};

/// The working set of `bandwidth`, and each part of it, is a whole number of these.
constexpr u64 granule_bytes = 512;
/// `write` gives each 32-bit word this much more than the word before.
constexpr u32 written_slope = 0x9E3779B1U;

struct BandwidthArguments {
  /// `copy` goes back and forth between the two, and adds 1 to each word. The others use the first.
  u8* arrays[2];
  /// The size of one array.
  u64 granules;
  /// A CPU's thread takes the part of its number, and a GPU's block that of its number modulo this.
  u32 parts;
  u32 passes;
  /// The passes of all earlier launches.
  u32 first_pass;
  /// A thread or a block adds to the word of its number, modulo this count.
  u32 checksum_count;
  u32* checksums;
};

/// Returns the first granule of a part.
HOST_DEVICE u64 part_start(u64 granules, u64 parts, u64 part) {
  return (part * (granules / parts)) + (part < granules % parts ? part : granules % parts);
}

/// A pass of `write` overwrites the one before, so each reads one word back for the checksum. The
/// word is the first of a granule, and moves on by this many granules, modulo the part's.
HOST_DEVICE u64 read_back_step(u64 part_granules) {
  return (part_granules * 5 / 8) | 1U;
}
