// For samples that are spread over more bins than shared memory holds. A global atomic each would
// take nine times as long as reading them, so they are sorted into buckets of bins that do fit.
// Constants: those of buckets.hpp.
//
// A chunk of the samples is sorted tile by tile into the scratch memory, and then counted bucket by
// bucket. A tile's buckets may have any lengths, so the distribution of the samples hardly matters.

#include "histogram/bucket_counter.hpp"
#include "histogram/bucket_sorter.hpp"

template <class Count>
DEVICE void clear_words(u32* words, Count count) {
  for (u32 i = threadIdx.x; i < count; i += sorting_threads) {
    words[i] = 0;
  }
}

/// One block looks at short runs from all over the samples. If most share their bins, a cache of
/// the frequent bins is faster than buckets.
KERNEL void __launch_bounds__(sorting_threads, 1) histogram_probe(BucketArguments arguments) {
  DYNAMIC_SHARED(shared);
  auto& memory = *reinterpret_cast<SortingMemory*>(shared);
  const HistogramArguments& histogram = arguments.histogram;
  constexpr u32 own_samples = 16;
  constexpr u32 run = 32;
  constexpr u32 runs = sorting_threads * own_samples / run;
  constexpr u32 mark_bits = 18;
  constexpr u32 mark_words = (1U << mark_bits) / 32;
  static_assert(4 * mark_words <= tile_bytes, "the marks take the place of the tile");
  auto* marks = reinterpret_cast<u32*>(memory.tile);

  const u64 stride = histogram.pixels / runs > run ? histogram.pixels / runs : run;
  Sample samples[own_samples];
  bool exists[own_samples];
#pragma unroll
  for (u32 n = 0; n < own_samples; ++n) {
    const u32 i = (n * sorting_threads) + threadIdx.x;
    const u64 pixel = (i / run * stride) + (i % run);
    exists[n] = pixel < histogram.pixels;
    samples[n] = static_cast<const Sample*>(
        histogram.samples)[exists[n] ? (pixel * channels) + (n % active_channels) : 0];
  }
  overlap_with_neighbour_kernels();
  clear_words(reinterpret_cast<u32*>(arguments.chunk), arguments.chunks * sizeof(ChunkState) / 4);
  clear_words(marks, mark_words);
  Interpolation bounds;
  if constexpr (has_levels) {
    bounds = Interpolation(bucket_bounds(arguments), memory.interpolation, memory.cursors);
  }
  __syncthreads();

  const Binning binning(histogram, nullptr);
  // Buckets pay from this share of samples that are the first in their bin, in percent.
  constexpr i32 least_share = has_levels ? 45 : 33;
  // Without buckets, a sample in a crowded cell of the table would make its warp bisect the levels.
  const bool has_cells = has_levels && histogram.cell_bits > 0;
  const f32 crowded_density =
      4 * static_cast<f32>(histogram.table_entries) / static_cast<f32>(arguments.places);
  i32 balance = 0;
#pragma unroll
  for (u32 n = 0; n < own_samples; ++n) {
    balance -= exists[n] ? least_share : 0;
    if (const Sample x = samples[n]; exists[n] && binning.holds(x)) {
      const u32 bin = has_levels ? static_cast<u32>(static_cast<i64>(
                                       bounds.estimate(x) * static_cast<f32>(arguments.places)))
                                 : binning.guess(x);
      const u32 mark =
          (((n % active_channels * histogram.bins) + bin) * 0x9E3779B1U) >> (32 - mark_bits);
      const u32 bit = 1U << (mark % 32);
      const bool is_first = (atomicOr(marks + (mark / 32), bit) & bit) == 0;
      balance += 100 * static_cast<i32>(is_first);
      balance += has_cells && bounds.density(x) > crowded_density ? 400 : 0;
    }
  }
  const auto total =
      static_cast<i32>(sum_below(static_cast<u32>(balance), memory.warp_sums)) + balance;
  if (threadIdx.x == sorting_threads - 1) {
    histogram.partition->is_spread = total >= 0 ? 1 : 0;
  }
}

/// With two blocks on a multiprocessor, one loads while the other waits at a barrier. But a tile of
/// 64-bit samples in even bins takes the registers of both.
constexpr int sorting_blocks = sizeof(Sample) == 8 && !has_levels ? 1 : 2;

KERNEL void __launch_bounds__(sorting_threads, RESIDENT_BLOCKS(sorting_blocks, sorting_threads))
    histogram_sort(BucketArguments arguments) {
  DYNAMIC_SHARED(shared);
  overlap_with_neighbour_kernels();
  const HistogramArguments& histogram = arguments.histogram;
  if (histogram.partition->is_spread == 0) {
    return;
  }
  Sorter(arguments, *reinterpret_cast<SortingMemory*>(shared)).sort_chunk();

  // A few samples may follow the last whole vector.
  const u64 size = histogram.pixels * channels;
  if (const u64 i = (size / lanes * lanes) + threadIdx.x;
      arguments.first_tile == 0 && blockIdx.x == 0 && i < size && i % channels < active_channels) {
    const Binning binning(histogram, nullptr);
    if (const Sample x = static_cast<const Sample*>(histogram.samples)[i]; binning.holds(x)) {
      const u64 slot = (i % channels * histogram.bins) + binning.bin(x);
      atomicAdd(static_cast<Counter*>(histogram.counts) + slot, Counter{1});
    }
  }
}

KERNEL void __launch_bounds__(counting_threads, 1)
    histogram_count_buckets(BucketArguments arguments) {
  DYNAMIC_SHARED(shared);
  overlap_with_neighbour_kernels();
  if (arguments.histogram.partition->is_spread != 0) {
    BucketCounter(arguments, *reinterpret_cast<CountingMemory*>(shared)).count_own_share();
  }
}
