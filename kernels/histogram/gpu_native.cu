// A call is two kernels: one zeroes the counts and builds the table, and one counts, unless
// gpu_partition.cu has done so between them.
// Constants: binning.hpp's, and TALLY, SHARED_TABLE, BLOCK_SIZE, UNROLL.

#include "histogram/gpu_reader.hpp"
#include "histogram/gpu_tallies.hpp"

using Tally = TALLY;

constexpr int own_channels = channels < lanes ? channels : lanes;

/// One thread's counting.
class Counting {
public:
  MEMBER Counting(const Binning& binning, const Tally& tally, u32 channel_slots)
      : binning_(binning), tally_(tally), channel_slots_(channel_slots),
        first_channel_(period == 1 ? 0 : threadIdx.x % warp_size * lanes % channels) {}

  MEMBER void add(const Words& words) {
    add(bit_cast<Vector>(words), [&](int lane) { return channel_of(lane); });
  }

  MEMBER void add_alone(Sample x, u32 channel) {
    add(Pack<Sample, 1>{x}, [=](int /*lane*/) { return channel; });
  }

  MEMBER void finish() const {
#pragma unroll
    for (const Streak& streak : streaks_) {
      tally_.add(Pack<Increment, 1>{streak.rest()});
    }
  }

private:
  [[nodiscard]] MEMBER u32 channel_of(int lane) const {
    return (first_channel_ + (lane % channels)) % channels;
  }

  template <int size, class ChannelOf>
  MEMBER void add(const Pack<Sample, size>& samples, ChannelOf channel_at) {
    bool counts[size];
    u32 places[size];
    bool any_undecided = false;
#pragma unroll
    for (int lane = 0; lane < size; ++lane) {
      const Sample x = samples.lane[lane];
      counts[lane] = channel_at(lane) < active_channels && (counts_values || binning_.holds(x));
      places[lane] = counts_values ? static_cast<u8>(x) : binning_.guess(x);
      any_undecided |= counts[lane] && places[lane] == Binning::undecided;
    }
    if (lookup == Lookup::thresholds && any_undecided) {
#pragma unroll
      for (int lane = 0; lane < size; ++lane) {
        places[lane] = counts[lane] ? binning_.settle(samples.lane[lane], places[lane]) : 0;
      }
    }
    Pack<Increment, size> increments{};
#pragma unroll
    for (int lane = 0; lane < size; ++lane) {
      if (period > 1 || size == 1 || channel_at(lane) < active_channels) {
        const u32 slot = (channel_at(lane) * channel_slots_) + places[lane];
        increments.lane[lane] = Tally::minds_repeats
                                    ? streaks_[lane % channels].pass(slot, counts[lane])
                                    : Increment{slot, counts[lane] ? 1U : 0U};
      }
    }
    tally_.add(increments);
  }

  Binning binning_;
  Tally tally_;
  u32 channel_slots_;
  u32 first_channel_;
  Streak streaks_[own_channels];
};

KERNEL void histogram_prepare(HistogramArguments arguments) {
  overlap_with_neighbour_kernels();
  prepare(arguments);
  if (arguments.scratch != nullptr && blockIdx.x == 0 && threadIdx.x < warps) {
    *queue_of(arguments, threadIdx.x) = 0;
  }
}

KERNEL void __launch_bounds__(BLOCK_SIZE, 1) histogram_count(HistogramArguments arguments) {
  DYNAMIC_SHARED(shared);
  const auto tally_size = static_cast<u32>(arguments.private_bytes / sizeof(Word16));
  Word16* table_copy = shared + tally_size;

  // The first loads and the zeroing need not wait for histogram_prepare.
  Reader reader(arguments);
  for (u32 i = threadIdx.x; i < tally_size; i += BLOCK_SIZE) {
    shared[i] = Word16{};
  }
  overlap_with_neighbour_kernels();
  if (arguments.partition != nullptr && arguments.partition->is_spread != 0) {
    return;
  }
  if constexpr (SHARED_TABLE) {
    for (u32 i = threadIdx.x; i < arguments.table_entries * sizeof(Entry) / 16; i += BLOCK_SIZE) {
      table_copy[i] = static_cast<const Word16*>(arguments.table)[i];
    }
  }
  __syncthreads();

  auto* counts = static_cast<Counter*>(arguments.counts);
  const u32 channel_slots = counts_values ? byte_values : arguments.bins;
  const Binning binning(arguments, SHARED_TABLE ? table_copy : arguments.table);
  const Tally tally({reinterpret_cast<u32*>(shared), 4 * tally_size,
                     channel_slots * active_channels, arguments.copies, counts});
  Counting counting(binning, tally, channel_slots);
  reader.count_all(counting);
  counting.finish();
  __syncthreads();

  tally.drain([&](u32 slot, u32 count) {
    const auto value = static_cast<Sample>(slot);
    if (count != 0 && (!counts_values || binning.holds(value))) {
      slot = counts_values ? (slot / byte_values * arguments.bins) + binning.bin(value) : slot;
      atomicAdd(counts + slot, static_cast<Counter>(count));
    }
  });
}
