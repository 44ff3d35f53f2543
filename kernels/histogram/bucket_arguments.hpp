#pragma once

// What the host must know of gpu_buckets.cu. This file is shared with the host.

#include "histogram/arguments.hpp"

namespace partition {

constexpr u32 sorting_threads = 512;
constexpr u32 counting_threads = 1024;
constexpr u32 least_buckets = 16;
constexpr u32 most_buckets = 512;
/// Even bins are dealt out to the buckets in lines, so that a warp adds to a whole line of counts.
constexpr u32 line_slots = 32;

/// A tile is sorted in shared memory. It holds an *item* for each sample: the sample itself if
/// there are levels, and otherwise its place in its bucket, in 16 bits.
constexpr u32 tile_bytes = 64 * sorting_threads;
constexpr u32 most_cursors = 4096;

/// What the blocks share while they sort one chunk of tiles, and count it.
struct alignas(256) ChunkState {
  u32 drawn_tiles;
  /// Element b is the number of items in the buckets below b.
  u32 items_below[most_buckets + 1];
};

struct BucketArguments {
  HistogramArguments histogram;
  /// The bins in a bucket.
  u32 places;
  /// What their counts take, with the padding.
  u32 count_words;
  /// The probe clears this many states, from `chunk` on.
  u32 chunks;
  ChunkState* chunk;
  u64 first_tile;
  u32 tiles;
  /// For each tile: where each of its buckets starts, and where the last one ends.
  u16* starts;
  void* sorted_tiles;
};

struct alignas(16) SortingMemory {
  u8 tile[tile_bytes];
  u32 cursors[most_cursors + 32];
  u64 interpolation[interpolation_pieces + most_buckets];
  u32 items_below[most_buckets + 1];
  u32 warp_sums[32];
  u32 items;
  u32 next_tile;
};

/// The part of a tile that belongs to one bucket, counted in items from the start of the chunk.
struct alignas(8) Run {
  u32 begin;
  u32 end;
};

constexpr u32 listed_runs = 2 * counting_threads;

/// The counts follow it, and with levels then an interpolation.
struct alignas(16) CountingMemory {
  Run runs[listed_runs];
  u32 items_below[most_buckets + 1];
  /// It counts what a load brings along from other runs, which spares a branch for each item.
  u32 other_items;
};

} // namespace partition
