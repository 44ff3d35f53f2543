#pragma once

// How the samples reach the threads. Constants: BLOCK_SIZE, UNROLL.

#include "common/gpu_pack.hpp"
#include "histogram/binning.hpp"

constexpr int lanes = 16 / sizeof(Sample);
using Vector = Pack<Sample, lanes>;
/// A vector on its way. Taking its bytes apart would wait for the load.
using Words = Pack<u32, 4>;

/// The greatest power of two that divides the channels.
constexpr int channel_factor = channels & -channels;
/// Vectors this far apart start with the same channel.
constexpr u32 period = channels / (channel_factor < lanes ? channel_factor : lanes);
/// A thread's vectors lie a row apart, so each of their lanes always holds the same channel.
constexpr u32 row_vectors = warp_size - (warp_size % period);
/// What a warp takes at a time.
constexpr u32 tile_vectors = row_vectors * UNROLL;
constexpr u32 warps = BLOCK_SIZE / warp_size;

DEVICE u32* queue_of(const HistogramArguments& arguments, u32 column) {
  return reinterpret_cast<u32*>(static_cast<u8*>(arguments.scratch) + (u64{column} * queue_bytes));
}

/// One thread's way through the samples, always a tile ahead with its loads.
///
/// The tiles form a table with a column for each warp of a block. The warps of a column take its
/// tiles in turn or, given scratch memory, from a queue: multiprocessors differ in their distance
/// to memory, and one queue for all would be too slow.
class Reader {
public:
  MEMBER explicit Reader(const HistogramArguments& arguments)
      : samples_(static_cast<const Sample*>(arguments.samples)), size_(arguments.pixels * channels),
        tiles_(size_ / lanes / tile_vectors),
        column_(((threadIdx.x / warp_size) + blockIdx.x) % warps),
        queue_(arguments.scratch == nullptr ? nullptr : queue_of(arguments, column_)) {
    load_tile(blockIdx.x);
  }

  /// Every thread of the warp must call it.
  template <class Counting>
  MEMBER void count_all(Counting& counting) {
    u32 next = gridDim.x + blockIdx.x;
    while (tile_ < tiles_) {
      const Pack<Words, UNROLL> rows = rows_;
      load_tile(shuffle_word_from(next, 0));
      if (queue_ == nullptr) {
        next += gridDim.x;
      } else if (lane() == 0) {
        next = atomicAdd(queue_, 1U) + (2 * gridDim.x);
      }
      if (has_work()) {
#pragma unroll
        for (const Words& row : rows.lane) {
          counting.add(row);
        }
      }
    }
    if (tile_ == tiles_ && has_work()) {
      count_rest(counting);
    }
  }

private:
  DEVICE u32 lane() { return threadIdx.x % warp_size; }
  DEVICE bool has_work() { return row_vectors == warp_size || lane() < row_vectors; }

  [[nodiscard]] MEMBER Words load(u64 vector) const {
    return load_pack<load_hint::plain, 4, 16>(reinterpret_cast<const u32*>(samples_) +
                                              (4 * vector));
  }

  MEMBER void load_tile(u32 place_in_column) {
    tile_ = (u64{place_in_column} * warps) + column_;
    if (has_work() && tile_ < tiles_) {
#pragma unroll
      for (u64 row = 0; row < UNROLL; ++row) {
        rows_.lane[row] = load((tile_ * tile_vectors) + (row * row_vectors) + lane());
      }
    }
  }

  /// What follows the last whole tile.
  template <class Counting>
  MEMBER void count_rest(Counting& counting) const {
    const u64 vectors = size_ / lanes;
#pragma unroll 1
    for (u64 i = (tiles_ * tile_vectors) + lane(); i < vectors; i += row_vectors) {
      counting.add(load(i));
    }
    if (const u64 i = (vectors * lanes) + lane(); i < size_) {
      counting.add_alone(samples_[i], static_cast<u32>(i % channels));
    }
  }

  const Sample* samples_;
  u64 size_;
  u64 tiles_;
  u32 column_;
  u32* queue_;
  u64 tile_ = 0;
  Pack<Words, UNROLL> rows_{};
};
