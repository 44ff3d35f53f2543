#pragma once

// Shared with the host.

#include "common/types.hpp"
#include "histogram/partition_arguments.hpp"

/// Cuts the range of the samples into equal steps.
struct EvenScale {
  /// For integers: steps per value, rounded up, with 64 binary places, or 128 for 64-bit samples.
  u32 whole;
  /// The highest word first. Separate words let a vectoriser see that it multiplies only 32 bits.
  u32 fraction[4];

  /// For floats, which are first multiplied by `shrink`: a power of two that rules out overflow.
  f64 shrink;
  f64 origin;
  f64 steps;
  f64 span;
  f64 reciprocal_span;
  u32 last_step;
};

/// How a sample finds its bin. The tables are built from the levels in every call.
enum class Lookup : u8 {
  even,       ///< by arithmetic
  search,     ///< by bisecting the levels
  bitmap,     ///< a table with a bit for each integer, set where a bin starts
  thresholds, ///< a table of equal cells, each with the place of the one level in it
};

/// Bytes have so few values that these are counted, and given their bins at the end.
constexpr u32 byte_values = 256;

/// Keeps each queue of tiles on a cache line of its own.
constexpr u64 queue_bytes = 256;

struct HistogramArguments {
  /// Pixels of interleaved channels, aligned to 16 bytes.
  const void* samples;
  u64 pixels;
  /// Channel after channel.
  void* counts;
  u32 bins;
  /// The lowest and the highest sample that count, in the low bytes.
  u64 first;
  u64 last;
  /// bins + 1 of them. The last one wraps around if the samples' type cannot hold it.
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

  /// Null unless a GPU may sort the samples into buckets.
  partition::State* partition;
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
