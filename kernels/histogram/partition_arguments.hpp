#pragma once

// What the host must know of gpu_partition.cu. Shared with the host.

#include "common/types.hpp"

namespace partition {

constexpr u32 threads = 512;
constexpr u32 buffers = 3;
constexpr u32 buckets = 128;
constexpr u32 line_slots = 32;
constexpr u32 row_slots = buckets * line_slots;

/// A tile has 128 samples for a bucket on average, of which 0.3% find the segment full.
constexpr u32 tile_samples = 128 * buckets;
constexpr u32 segment_places = 144;
constexpr u32 tile_bytes = buckets * segment_places * u32{sizeof(u16)};
constexpr u32 sorting_bytes = tile_bytes + (4 * (buckets + 32));
constexpr u32 task_tiles = 2;

/// Spinning on one must not delay the atomics of another.
struct alignas(256) Progress {
  u32 count;
};

/// The buffers follow it.
struct State {
  Progress tasks;
  Progress filled[buffers];
  Progress counted[buffers];
  /// Otherwise histogram_count does the work.
  u32 is_spread;
};

} // namespace partition
