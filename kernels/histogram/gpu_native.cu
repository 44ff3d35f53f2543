// A call is two kernels: one zeroes the counts and builds the table, and one counts, unless
// gpu_buckets.cu has done so between them.
// Constants: binning.hpp's, and TALLY, SHARED_TABLE, BLOCK_SIZE, UNROLL.

#include "histogram/gpu_reader.hpp"
#include "histogram/gpu_tallies.hpp"
#include "histogram/interpolation.hpp"

using Tally = TALLY;

constexpr int own_channels = channels < lanes ? channels : lanes;

/// One thread's counting.
class Counting {
public:
  MEMBER Counting(const Binning& binning, const Interpolation& interpolation, const Tally& tally,
                  u32 channel_slots)
      : binning_(binning), interpolation_(interpolation), tally_(tally),
        channel_slots_(channel_slots),
        first_channel_(period == 1 ? 0 : threadIdx.x % warp_size * lanes % channels) {}

  MEMBER void add(const Words& words) {
    add(bit_cast<Vector>(words), [&](int lane) { return channel_of(lane); });
  }

  MEMBER void add_alone(Sample x, u32 channel) {
    add(Pack<Sample, 1>{x}, [=](int /*lane*/) { return channel; });
  }

  /// Every thread of the warp must call it.
  MEMBER void finish() const {
#pragma unroll
    for (const Streak& streak : streaks_) {
      const Increment rest = streak.rest();
      tally_.add(Pack<Increment, 1>{Tally::overflows_often ? merged_with_first_lane(rest) : rest});
    }
  }

private:
  [[nodiscard]] MEMBER u32 channel_of(int lane) const {
    return (first_channel_ + (lane % channels)) % channels;
  }

  /// Most threads end with the same frequent slot. If each overflowed it, they would queue at its
  /// global count.
  DEVICE Increment merged_with_first_lane(Increment own) {
    const bool is_same = own.slot == shuffle_word_from(own.slot, 0);
    const u32 sum = lane_sum<warp_size>(is_same ? own.count : 0);
    const u32 left = is_same ? 0 : own.count;
    return {own.slot, threadIdx.x % warp_size == 0 ? sum : left};
  }

  /// A sample that does not count gets any bin.
  template <int size>
  [[nodiscard]] MEMBER Pack<u32, size> bins_of(Pack<Sample, size> samples,
                                               const bool (&counts)[size]) const {
    if constexpr (lookup == Lookup::interpolation) {
#pragma unroll
      for (int lane = 0; lane < size; ++lane) {
        samples.lane[lane] = counts[lane] ? samples.lane[lane] : interpolation_.first();
      }
      return interpolation_.bins(samples);
    } else {
      Pack<u32, size> bins;
      bool any_undecided = false;
#pragma unroll
      for (int lane = 0; lane < size; ++lane) {
        const Sample x = samples.lane[lane];
        bins.lane[lane] = counts_values ? static_cast<u8>(x) : binning_.guess(x);
        any_undecided |= counts[lane] && bins.lane[lane] == Binning::undecided;
      }
      if (lookup == Lookup::thresholds && any_undecided) {
#pragma unroll
        for (int lane = 0; lane < size; ++lane) {
          bins.lane[lane] = counts[lane] ? binning_.settle(samples.lane[lane], bins.lane[lane]) : 0;
        }
      }
      return bins;
    }
  }

  /// Compares each channel's last sample in the vector with its first, or with that of the vector
  /// before if it has only one.
  template <int size>
  MEMBER void renew_streaks(const Pack<u32, size>& slots, const bool (&counts)[size]) {
    constexpr int channels_here = own_channels < size ? own_channels : size;
#pragma unroll
    for (int first = 0; first < channels_here; ++first) {
      const int last = first + ((size - 1 - first) / channels * channels);
      Streak& streak = streaks_[first];
      const u32 slot = slots.lane[last];
      bool only = true;
#pragma unroll
      for (int lane = first + channels; lane < last; lane += channels) {
        only &= slots.lane[lane] == slot;
      }
      const u32 earlier = last > first ? slots.lane[first] : streak.previous();
      if (counts[last] && slot == earlier && streak.yields_to(slot, only)) {
        tally_.add(Pack<Increment, 1>{streak.hold(slot)});
      }
    }
  }

  template <int size, class ChannelOf>
  MEMBER void add(const Pack<Sample, size>& samples, ChannelOf channel_at) {
    bool counts[size];
#pragma unroll
    for (int lane = 0; lane < size; ++lane) {
      counts[lane] = channel_at(lane) < active_channels &&
                     (counts_values || binning_.holds(samples.lane[lane]));
    }
    Pack<u32, size> slots = bins_of(samples, counts);
#pragma unroll
    for (int lane = 0; lane < size; ++lane) {
      slots.lane[lane] += channel_at(lane) * channel_slots_;
    }
    if constexpr (Tally::minds_repeats) {
      renew_streaks(slots, counts);
    }
    Pack<Increment, size> increments{};
#pragma unroll
    for (int lane = 0; lane < size; ++lane) {
      if (period > 1 || size == 1 || channel_at(lane) < active_channels) {
        const u32 slot = slots.lane[lane];
        increments.lane[lane] = Tally::minds_repeats
                                    ? streaks_[lane % channels].pass(slot, counts[lane])
                                    : Increment{slot, counts[lane] ? 1U : 0U};
      }
    }
    tally_.add(increments);
  }

  Binning binning_;
  Interpolation interpolation_;
  Tally tally_;
  u32 channel_slots_;
  u32 first_channel_;
  Streak streaks_[own_channels];
};

DEVICE bool is_partitioned(const HistogramArguments& arguments) {
  return arguments.partition != nullptr && arguments.partition->is_spread != 0;
}

KERNEL void histogram_prepare(HistogramArguments arguments) {
  overlap_with_neighbour_kernels();
  prepare(arguments, !is_partitioned(arguments));
  if (arguments.scratch != nullptr && blockIdx.x == 0 && threadIdx.x < warps) {
    *queue_of(arguments, threadIdx.x) = 0;
  }
}

KERNEL void __launch_bounds__(BLOCK_SIZE, 1) histogram_count(HistogramArguments arguments) {
  DYNAMIC_SHARED(shared);
  const auto tally_size = static_cast<u32>(arguments.private_bytes / sizeof(Word16));
  Word16* table_copy = shared + tally_size;

  // None of this needs to wait for histogram_prepare.
  Reader reader(arguments);
  const Binning binning(arguments, SHARED_TABLE ? table_copy : arguments.table);
  Interpolation interpolation;
  if constexpr (lookup == Lookup::interpolation) {
    // The host makes the private counts large enough to serve as its workspace.
    interpolation = Interpolation(
        {static_cast<const Sample*>(arguments.levels), 1, arguments.bins, binning.last()},
        table_copy, shared);
  }
  for (u32 i = threadIdx.x; i < tally_size; i += BLOCK_SIZE) {
    shared[i] = Word16{};
  }
  overlap_with_neighbour_kernels();
  if (is_partitioned(arguments)) {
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
  const Tally tally({reinterpret_cast<u32*>(shared), 4 * tally_size,
                     channel_slots * active_channels, arguments.copies, counts});
  Counting counting(binning, interpolation, tally, channel_slots);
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
