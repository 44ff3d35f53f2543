#pragma once

// The host passes these arguments to the histogram kernels, and includes this file too.

#include "common/types.hpp"
#include "histogram/partition_arguments.hpp"

/// Cuts the range of the samples into equal steps.
struct EvenScale {
  /// For integers this is the steps per value, rounded up, with 64 binary places, or 128 for 64-bit
  /// samples.
  u32 whole;
  /// The highest word comes first. Separate words let a vectoriser see that it multiplies only 32
  /// bits.
  u32 fraction[4];

  /// Floats use the members from here on. They are first multiplied by `shrink`, a power of two
  /// that rules out overflow.
  f64 shrink;
  f64 origin;
  f64 steps;
  f64 span;
  f64 reciprocal_span;
  u32 last_step;
};

/// How a sample finds its bin. The tables are built from the levels in every call.
enum class Lookup : u8 {
  even,          ///< by arithmetic
  search,        ///< by bisecting the levels
  bitmap,        ///< a table with a bit for each integer, set where a bin starts
  thresholds,    ///< a table of equal cells, each with the place of the one level in it
  interpolation, ///< on a GPU: a line through the levels nearby, and then a short search
};

/// An interpolation has this many lines, of 8 bytes each. Building them takes as much again.
constexpr u32 interpolation_pieces = 768;

/// For 8-bit samples the kernel counts each of the 256 values, and maps them to bins afterwards.
constexpr u32 byte_values = 256;

/// A GPU's 8-bit counts are followed by a cache of this many lines, of two words each.
constexpr u32 overflow_lines = 128;

/// A GPU leaves out a word after each 32 private counts. Bins that are a power of two apart, as the
/// frequent ones often are, then lie in different banks.
constexpr u32 padding_shift = 5;

/// This size keeps each queue of tiles on a cache line of its own.
constexpr u64 queue_bytes = 256;

struct HistogramArguments {
  /// Pixels of interleaved channels, aligned to 16 bytes.
  const void* samples;
  u64 pixels;
  /// The counts are stored channel after channel.
  void* counts;
  u32 bins;
  /// The lowest and the highest sample that count, in the low bytes.
  u64 first;
  u64 last;
  /// There are bins + 1 levels. The last one wraps around if the samples' type cannot hold it.
  const void* levels;

  /// The steps are the bins, or 2^cell_bits for each cell of a table of thresholds.
  EvenScale scale;
  u32 cell_bits;
  u32 table_entries;
  void* table;

  /// Each block or thread first counts in `private_bytes` of its own, `copies` times over.
  u32 copies;
  u64 private_bytes;
  /// A CPU's private counts, or a GPU's queues of tiles.
  void* scratch;

  /// This is null unless a GPU may sort the samples into buckets.
  partition::State* partition;
  /// Only the first release's gpu_partition.cu reads these two.
  u32 chunk_tiles;
  u32 bucket_places;
};

/// A vendor's library takes its bounds and levels in one type, which must hold `upper`.
struct VendorArguments {
  const void* samples;
  u64 pixels;
  void* counts;
  u32 bins;
  u64 lower;
  u64 upper;
  void* levels;
  /// With no scratch, the call only sets the size that it needs. The size is in the host's memory.
  void* scratch;
  u64* scratch_bytes;
};
