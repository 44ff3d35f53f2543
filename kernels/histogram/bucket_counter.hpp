#pragma once

// A block counts buckets of sorted tiles in shared memory. All blocks get equally many items, so a
// large bucket is shared by several.

#include "histogram/buckets.hpp"

/// One thread's way through a list of runs. A group of threads reads each run together.
class RunReader {
public:
  static constexpr u32 vector_items = sizeof(Words) / sizeof(Item);

  struct Part {
    Words words;
    /// A bit for each item that belongs to the run.
    u32 items;
  };

  /// `group` is a power of two.
  MEMBER RunReader(const void* tiles, const Run* runs, u32 count, u32 group)
      : tiles_(tiles), runs_(runs), count_(count), groups_(counting_threads / group),
        stride_(group * vector_items), own_(threadIdx.x % group * vector_items),
        next_run_(threadIdx.x / group) {}

  [[nodiscard]] MEMBER bool has_more() const { return position_ < run_.end || next_run_ < count_; }

  MEMBER Part next() {
    if (position_ >= run_.end && next_run_ < count_) {
      run_ = runs_[next_run_];
      next_run_ += groups_;
      position_ = run_.begin / vector_items * vector_items;
    }
    const u32 first = position_ + own_;
    position_ += stride_;
    const auto items_before = [&](u32 place) {
      const auto count = static_cast<i32>(place - first);
      const u32 at_most_all = count < i32{vector_items} ? count : vector_items;
      return (1U << (count < 0 ? 0 : at_most_all)) - 1;
    };
    Part part{{}, items_before(run_.end) & ~items_before(run_.begin)};
    if (part.items != 0) {
      part.words = load_words<load_hint::streaming>(tiles_, first / vector_items);
    }
    return part;
  }

private:
  const void* tiles_;
  const Run* runs_;
  u32 count_;
  u32 groups_;
  u32 stride_;
  u32 own_;
  u32 next_run_;
  Run run_{};
  u32 position_ = 0;
};

class BucketCounter {
public:
  MEMBER BucketCounter(const BucketArguments& arguments, CountingMemory& memory)
      : arguments_(arguments), memory_(memory), counts_(reinterpret_cast<u32*>(&memory + 1)) {}

  MEMBER void count_own_share() {
    for (u32 bucket = threadIdx.x; bucket <= buckets; bucket += counting_threads) {
      memory_.items_below[bucket] = arguments_.chunk->items_below[bucket];
    }
    for (u32 place = threadIdx.x; place < arguments_.places; place += counting_threads) {
      count_at(place) = 0;
    }
    __syncthreads();
    const u64 begin = work_below(buckets) * blockIdx.x / gridDim.x;
    const u64 end = work_below(buckets) * (blockIdx.x + 1) / gridDim.x;
    u32 bucket = 0;
    for (u32 step = buckets / 2; step > 0; step /= 2) {
      bucket += work_below(bucket + step) <= begin ? step : 0;
    }
    for (; bucket < buckets && work_below(bucket) < end; ++bucket) {
      const u32 first_run = runs_before(bucket, begin);
      if (const u32 end_run = runs_before(bucket, end); first_run < end_run) {
        count_runs(bucket, first_run, end_run);
        add_to_result(bucket);
      }
    }
  }

private:
  /// The vectors that a thread loads at once, a turn ahead of their use.
  static constexpr int depth = 2;

  [[nodiscard]] MEMBER u32& count_at(u32 place) const {
    return counts_[place + (place >> padding_shift)];
  }

  [[nodiscard]] MEMBER u32 items_in(u32 bucket) const {
    return memory_.items_below[bucket + 1] - memory_.items_below[bucket];
  }

  /// Work is counted in items. Starting and ending a bucket takes as long as some more, and so does
  /// each of its runs.
  [[nodiscard]] MEMBER u64 work_below(u32 bucket) const {
    const u64 overhead = 30'000 + (3 * u64{arguments_.places}) + (12 * u64{arguments_.tiles});
    return memory_.items_below[bucket] + (bucket * overhead);
  }

  [[nodiscard]] MEMBER u32 runs_before(u32 bucket, u64 work) const {
    const u64 items = items_in(bucket);
    const u64 start = work_below(bucket + 1) - items;
    if (items == 0 || work <= start) {
      return 0;
    }
    return static_cast<u32>((work - start < items ? work - start : items) * arguments_.tiles /
                            items);
  }

  /// The tiles are taken in a scattered order, since a bucket's items may all lie in a few
  /// neighbouring ones.
  [[nodiscard]] MEMBER Run run_of(u32 bucket, u32 number) const {
    constexpr u64 prime = 2654435761;
    const auto tile = static_cast<u32>(number * prime % arguments_.tiles);
    const u16* starts = arguments_.starts + ((u64{tile} * (buckets + 1)) + bucket);
    return {(tile * tile_items) + starts[0], (tile * tile_items) + starts[1]};
  }

  MEMBER void count_runs(u32 bucket, u32 first, u32 end) {
    // The runs are fetched a list ahead.
    Run own[listed_runs / counting_threads];
    const auto fetch = [&](u32 number) {
      number += threadIdx.x;
#pragma unroll
      for (Run& run : own) {
        run = number < end ? run_of(bucket, number) : Run{};
        number += counting_threads;
      }
    };
    fetch(first);
    if constexpr (has_levels) {
      levels_ = Interpolation(levels_in(arguments_, bucket), counts_ + arguments_.count_words,
                              memory_.runs);
    }
    // A run takes its group a few loads, so that few lanes are idle at its end.
    const u32 mean_vectors = items_in(bucket) / arguments_.tiles / RunReader::vector_items;
    u32 group = 1;
    while (group < counting_threads && 4 * group <= mean_vectors) {
      group *= 2;
    }
    for (; first < end; first += listed_runs) {
      const u32 count = end - first < listed_runs ? end - first : listed_runs;
#pragma unroll
      for (u32 n = 0; n < listed_runs / counting_threads; ++n) {
        memory_.runs[(n * counting_threads) + threadIdx.x] = own[n];
      }
      fetch(first + listed_runs);
      __syncthreads();
      count_all(RunReader(arguments_.sorted_tiles, memory_.runs, count, group));
      __syncthreads();
    }
  }

  MEMBER void count_all(RunReader reader) const {
    Pack<RunReader::Part, depth> ahead;
#pragma unroll
    for (RunReader::Part& part : ahead.lane) {
      part = reader.next();
    }
    for (bool has_more = true; has_more;) {
      has_more = reader.has_more();
      const Pack<RunReader::Part, depth> parts = ahead;
#pragma unroll
      for (RunReader::Part& part : ahead.lane) {
        part = reader.next();
      }
#pragma unroll
      for (const RunReader::Part& part : parts.lane) {
        count(part);
      }
    }
  }

  MEMBER void count(const RunReader::Part& part) const {
    constexpr int size = RunReader::vector_items;
    const auto items = bit_cast<Pack<Item, size>>(part.words);
    Pack<u32, size> places;
    Pack<Sample, size> samples;
#pragma unroll
    for (int i = 0; i < size; ++i) {
      places.lane[i] = static_cast<u32>(items.lane[i]);
      samples.lane[i] =
          (part.items & (1U << i)) != 0 ? static_cast<Sample>(items.lane[i]) : levels_.first();
    }
    if constexpr (has_levels) {
      places = levels_.bins(samples);
    }
#pragma unroll
    for (int i = 0; i < size; ++i) {
      atomicAdd((part.items & (1U << i)) != 0 ? &count_at(places.lane[i]) : &memory_.other_items,
                1U);
    }
  }

  /// It leaves the block's counts zero.
  MEMBER void add_to_result(u32 bucket) const {
    auto* result = static_cast<Counter*>(arguments_.histogram.counts);
#pragma unroll 4
    for (u32 place = threadIdx.x; place < arguments_.places; place += counting_threads) {
      if (const u32 count = count_at(place); count != 0) {
        atomicAdd(result + slot_at(arguments_, bucket, place), static_cast<Counter>(count));
        count_at(place) = 0;
      }
    }
  }

  const BucketArguments& arguments_;
  CountingMemory& memory_;
  u32* counts_;
  Interpolation levels_;
};
