#pragma once

// A block sorts a tile at a time by buckets, with a counting sort in shared memory.

#include "histogram/buckets.hpp"

constexpr int lanes = 16 / sizeof(Sample);
using Vector = Pack<Sample, lanes>;

/// The sum of the values in this lane and the lower ones.
DEVICE u32 sum_up_to_lane(u32 value) {
#pragma unroll
  for (u32 distance = 1; distance < warp_size; distance *= 2) {
    const u32 lower = shuffle_up(value, static_cast<int>(distance));
    value += threadIdx.x % warp_size >= distance ? lower : 0;
  }
  return value;
}

/// The sum of the values in the block's lower threads. It has a barrier.
DEVICE u32 sum_below(u32 value, u32* warp_sums) {
  const u32 lane = threadIdx.x % warp_size;
  const u32 warp = threadIdx.x / warp_size;
  const u32 sum = sum_up_to_lane(value);
  if (lane == warp_size - 1) {
    warp_sums[warp] = sum;
  }
  __syncthreads();
  constexpr int warps = sorting_threads / warp_size;
  return sum - value + shuffle_word_from(lane_sum<warps>(lane < warp ? warp_sums[lane] : 0), 0);
}

class Sorter {
public:
  MEMBER Sorter(const BucketArguments& arguments, SortingMemory& memory)
      : arguments_(arguments), memory_(memory), binning_(arguments.histogram, nullptr) {}

  MEMBER void sort_chunk() {
    u32 tile = blockIdx.x;
#pragma unroll
    for (u32 row = 0; row < rows; ++row) {
      load_row(tile, row);
    }
    start();
    while (tile < arguments_.tiles) {
      // Multiprocessors differ in their distance to memory, so they draw their tiles.
      const u32 drawn = threadIdx.x == 0 ? atomicAdd(&arguments_.chunk->drawn_tiles, 1U) : 0;
#pragma unroll
      for (u32 row = 0; row < rows; ++row) {
        count_row(tile, row);
      }
      if (threadIdx.x == 0) {
        memory_.next_tile = gridDim.x + drawn;
      }
      __syncthreads();
      const u32 next = memory_.next_tile;
      place_cursors(tile);
      place_unsent_cursors();
      __syncthreads();
#pragma unroll
      for (u32 row = 0; row < rows; ++row) {
        scatter_row(row);
        load_row(next, row);
      }
      __syncthreads();
      send(tile);
      tile = next;
    }
    for (u32 bucket = threadIdx.x; bucket <= buckets; bucket += sorting_threads) {
      atomicAdd(arguments_.chunk->items_below + bucket, memory_.items_below[bucket]);
    }
  }

private:
  static constexpr u32 tile_vectors = tile_items / lanes;
  static constexpr u32 rows = tile_vectors / sorting_threads;
  /// Each lane has its own cursor into each bucket, as far as they fit. So no two lanes meet in a
  /// bank, however the samples are distributed.
  static constexpr u32 copies = most_cursors / buckets < 32 ? most_cursors / buckets : 32;
  static constexpr u32 thread_cursors = buckets * copies / sorting_threads;
  /// A cursor's low half counts the next tile's items, and its high half is a place in the tile.
  static constexpr u32 place_unit = 1U << 16U;
  /// Samples that do not count go to a last bucket, which is not sent. A conditional atomic would
  /// cost a branch for each sample.
  static constexpr u32 unsent_cursors = buckets * copies;

  MEMBER void start() {
    for (u32 i = threadIdx.x; i < unsent_cursors + copies; i += sorting_threads) {
      memory_.cursors[i] = 0;
    }
    for (u32 bucket = threadIdx.x; bucket <= buckets; bucket += sorting_threads) {
      memory_.items_below[bucket] = 0;
    }
    if constexpr (has_levels) {
      bounds_ = Interpolation(bucket_bounds(arguments_), memory_.interpolation, memory_.tile);
    }
    __syncthreads();
  }

  [[nodiscard]] MEMBER u64 first_vector(u32 tile) const {
    return (arguments_.first_tile + tile) * tile_vectors;
  }

  [[nodiscard]] MEMBER bool exists(u32 tile, u32 row) const {
    const u64 vectors = arguments_.histogram.pixels * channels / lanes;
    const u64 left = tile < arguments_.tiles ? vectors - first_vector(tile) : 0;
    return (row * sorting_threads) + threadIdx.x <
           static_cast<u32>(left < tile_vectors ? left : tile_vectors);
  }

  MEMBER void load_row(u32 tile, u32 row) {
    rows_[row] = {};
    if (exists(tile, row)) {
      rows_[row] = load_words<load_hint::plain>(arguments_.histogram.samples,
                                                first_vector(tile) + threadIdx.x +
                                                    (u64{row} * sorting_threads));
    }
  }

  [[nodiscard]] MEMBER u32* cursor_at(u32 offset) const {
    return reinterpret_cast<u32*>(reinterpret_cast<u8*>(memory_.cursors) + offset);
  }

  MEMBER void count_row(u32 tile, u32 row) {
    const auto samples = bit_cast<Vector>(rows_[row]);
    const u32 first_channel =
        (static_cast<u32>(first_vector(tile) % channels) + (row * sorting_threads) + threadIdx.x) *
        lanes;
    bool counts[lanes];
    Vector within;
    Pack<u32, lanes> found;
#pragma unroll
    for (int lane = 0; lane < lanes; ++lane) {
      const Sample x = samples.lane[lane];
      counts[lane] = exists(tile, row) && (first_channel + lane) % channels < active_channels &&
                     binning_.holds(x);
      within.lane[lane] = counts[lane] ? x : bounds_.first();
      found.lane[lane] = binning_.guess(x);
    }
    if constexpr (has_levels) {
      found = bounds_.bins(within);
    }
    const u32 channel_keys = has_levels ? channel_buckets : arguments_.histogram.bins;
#pragma unroll
    for (int lane = 0; lane < lanes; ++lane) {
      const u32 key = ((first_channel + lane) % channels * channel_keys) + found.lane[lane];
      const u32 first_cursor =
          counts[lane] ? (has_levels ? key : bucket_of(key)) * copies : unsent_cursors;
      const u32 offset = (first_cursor | (threadIdx.x % copies)) * u32{sizeof(u32)};
      atomicAdd(cursor_at(offset), 1U);
      // Left alone, the compiler would keep the two halves in a register each.
      keys_[row][lane] = opaque((offset << 16U) | (has_levels ? 0 : place_in_bucket(key)));
    }
  }

  MEMBER void place_cursors(u32 tile) const {
    using Own = Pack<u32, thread_cursors>;
    using Word = WordFor<sizeof(Own)>;
    auto& words =
        reinterpret_cast<Pack<Word, sizeof(Own) / sizeof(Word)>*>(memory_.cursors)[threadIdx.x];
    Own own = bit_cast<Own>(Pack<Word, sizeof(Own) / sizeof(Word)>(words));
    u32 sum = 0;
#pragma unroll
    for (const u32 cursor : own.lane) {
      sum += cursor;
    }
    u32 place = sum_below(sum % place_unit, memory_.warp_sums);
    const auto start_bucket = [&](u32 bucket) {
      arguments_.starts[(u64{tile} * (buckets + 1)) + bucket] = static_cast<u16>(place);
      memory_.items_below[bucket] += place;
    };
    static_assert(thread_cursors <= copies, "a thread's cursors belong to one bucket");
    if (threadIdx.x * thread_cursors % copies == 0) {
      start_bucket(threadIdx.x * thread_cursors / copies);
    }
#pragma unroll
    for (u32& cursor : own.lane) {
      const u32 count = cursor % place_unit;
      cursor = place * place_unit;
      place += count;
    }
    words = bit_cast<Pack<Word, sizeof(Own) / sizeof(Word)>>(own);
    if (threadIdx.x == sorting_threads - 1) {
      start_bucket(buckets);
      memory_.items = place;
    }
  }

  /// These are placed from the end of the tile, so they need not wait for the sum of the others.
  MEMBER void place_unsent_cursors() const {
    if (threadIdx.x < warp_size) {
      u32* cursor = memory_.cursors + unsent_cursors + (threadIdx.x % copies);
      const u32 items = sum_up_to_lane(threadIdx.x < copies ? *cursor % place_unit : 0);
      if (threadIdx.x < copies) {
        *cursor = (tile_items - items) * place_unit;
      }
    }
  }

  MEMBER void scatter_row(u32 row) const {
    u32 cursors[lanes];
#pragma unroll
    for (int lane = 0; lane < lanes; ++lane) {
      cursors[lane] = atomicAdd(cursor_at(keys_[row][lane] >> 16U), place_unit);
    }
#pragma unroll
    for (int lane = 0; lane < lanes; ++lane) {
      *reinterpret_cast<Item*>(memory_.tile + (cursors[lane] / (place_unit / u32{sizeof(Item)}))) =
          has_levels ? static_cast<Item>(bit_cast<Vector>(rows_[row]).lane[lane])
                     : static_cast<Item>(keys_[row][lane]);
    }
  }

  MEMBER void send(u32 tile) const {
    constexpr u32 tile_words = tile_bytes / sizeof(Word16);
    const u32 bytes = memory_.items * sizeof(Item);
    Word16* to = static_cast<Word16*>(arguments_.sorted_tiles) + (u64{tile} * tile_words);
#pragma unroll
    for (u32 turn = 0; turn < tile_words / sorting_threads; ++turn) {
      if (const u32 word = (turn * sorting_threads) + threadIdx.x; word * sizeof(Word16) < bytes) {
        store_hint::plain::store(to + word, reinterpret_cast<const Word16*>(memory_.tile)[word]);
      }
    }
  }

  const BucketArguments& arguments_;
  SortingMemory& memory_;
  Binning binning_;
  Interpolation bounds_;
  Words rows_[rows];
  /// The offset of a sample's cursor, and in the low half its place in the bucket.
  u32 keys_[rows][lanes];
};
