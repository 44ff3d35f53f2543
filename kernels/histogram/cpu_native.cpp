// Each thread works out a run of bins in vectors, and then counts them in counters of its own.
// Constants: binning.hpp's, and PRIVATE_BITS (32, 8, or 0 for none), COPIES, PAIRS, SHORT_SPAN.

#include "histogram/cpu_pairs.hpp"
#include "histogram/cpu_short_span.hpp"

using Private = Select<PRIVATE_BITS == 8, u8, u32>;

/// A run is long enough for whole vectors, and short enough to overlap with the counting of the run
/// before.
constexpr u64 run_pixels = 64;
constexpr u64 line_samples = 64 / sizeof(Sample);
constexpr u64 prefetch_samples = 2048 / sizeof(Sample);

/// A channel's places are its bins and one for all samples outside them, or a byte's values.
DEVICE u32 channel_places(const HistogramArguments& arguments) {
  return counts_values ? byte_values : arguments.bins + 1;
}

DEVICE Private* private_counts(const HistogramArguments& arguments, u64 thread) {
  return reinterpret_cast<Private*>(static_cast<u8*>(arguments.scratch) +
                                    (thread * arguments.private_bytes));
}

/// This class does one thread's counting.
class Counting {
public:
  MEMBER explicit Counting(const HistogramArguments& arguments)
      : binning_(arguments, arguments.table), short_span_(arguments),
        counts_(static_cast<Counter*>(arguments.counts)),
        own_(private_counts(arguments, worker_index())), bins_(arguments.bins),
        places_(channel_places(arguments)) {}

  template <u64 pixels>
  MEMBER void add(const Sample* samples) {
    u32 places[pixels * channels];
    if constexpr (!counts_values) {
#pragma omp simd
      for (u64 i = 0; i < pixels * channels; ++i) {
        places[i] = guess(samples[i]);
      }
    }
#pragma GCC unroll 16
    for (u64 pixel = 0; pixel < pixels; ++pixel) {
      for (u64 channel = 0; channel < active_channels; ++channel) {
        const u64 i = (pixel * channels) + channel;
        add(channel,
            counts_values ? static_cast<u8>(samples[i]) : binning_.settle(samples[i], places[i]),
            pixel % COPIES);
      }
    }
  }

  MEMBER void add_pairs(const Sample* samples, PairCounts<run_pixels>& pairs) const {
    u32 places[run_pixels * channels];
#pragma omp simd
    for (u64 i = 0; i < run_pixels * channels; ++i) {
      places[i] = counts_values ? static_cast<u8>(samples[i]) : guess(samples[i]);
    }
    for (u64 i = 0; lookup == Lookup::thresholds && i < run_pixels * channels; ++i) {
      places[i] = binning_.settle(samples[i], places[i]);
    }
    pairs.add(places);
  }

  MEMBER void finish() const {
    for (u64 channel = 0; channel < active_channels; ++channel) {
      publish(channel, streaks_[channel].bin, streaks_[channel].count);
    }
  }

  /// Adds to the result.
  MEMBER void publish(u64 channel, u32 place, Counter count) const {
    const auto value = static_cast<Sample>(place);
    if (count != 0 && (counts_values ? binning_.holds(value) : place < bins_)) {
      atomic_add(counts_ + (channel * bins_) + (counts_values ? binning_.bin(value) : place),
                 count);
    }
  }

private:
  struct Streak {
    u32 bin = 0;
    Counter count = 0;
  };

  [[nodiscard]] MEMBER u32 guess(Sample x) const {
    if constexpr (SHORT_SPAN) {
      return short_span_.bin(x);
    } else {
      const u32 guessed = binning_.guess(x);
      return binning_.holds(x) ? guessed : bins_;
    }
  }

  /// An increment waits for the one before at its address, so neighbours take different copies.
  MEMBER void add(u64 channel, u32 place, u64 copy) {
    if constexpr (PRIVATE_BITS == 0) {
      Streak& streak = streaks_[channel];
      if (place != streak.bin) {
        publish(channel, streak.bin, streak.count);
        streak = {place, 0};
      }
      ++streak.count;
    } else {
      Private* own = own_ + (channel * places_ * COPIES) + copy;
      if (++own[static_cast<u64>(place) * COPIES] == 0 && sizeof(Private) < sizeof(Counter)) {
        publish(channel, place, static_cast<Counter>(1ULL << (8 * sizeof(Private))));
      }
    }
  }

  Binning binning_;
  ShortSpan short_span_;
  Counter* counts_;
  Private* own_;
  u32 bins_;
  u32 places_;
  Streak streaks_[active_channels];
};

static void count_own_share(const HistogramArguments& arguments) {
  Counting counting(arguments);
  const auto* samples = static_cast<const Sample*>(arguments.samples);
  const Share share = thread_share(arguments.pixels, run_pixels);
  // The pairs' table follows the private counts.
  auto* singles = reinterpret_cast<u32*>(private_counts(arguments, worker_index()));
  const u32 places = channel_places(arguments);
  PairCounts<run_pixels> pairs(
      reinterpret_cast<u16*>(singles + (u64{places} * active_channels * COPIES)), singles, places);
  u64 pixel = share.begin;
  for (; pixel + run_pixels <= share.end; pixel += run_pixels) {
    const Sample* run = samples + (pixel * channels);
    for (u64 i = 0; i < run_pixels * channels; i += line_samples) {
      __builtin_prefetch(run + prefetch_samples + i);
    }
    if constexpr (PAIRS) {
      counting.add_pairs(run, pairs);
    } else {
      counting.add<run_pixels>(run);
    }
  }
  if constexpr (PAIRS) {
    pairs.fold();
  }
  for (; pixel < share.end; ++pixel) {
    counting.add<1>(samples + (pixel * channels));
  }
  counting.finish();
}

/// Adds up all threads' counters for this thread's share of the bins.
static void gather_bins(const HistogramArguments& arguments) {
  const Share share = thread_share(arguments.bins, 16);
  for (u64 channel = 0; channel < active_channels; ++channel) {
    Counter* __restrict counts =
        static_cast<Counter*>(arguments.counts) + (channel * arguments.bins);
    for (int thread = 0; thread < omp_get_num_threads(); ++thread) {
      const Private* own =
          private_counts(arguments, thread) + (channel * channel_places(arguments) * COPIES);
      for (u64 bin = share.begin; bin < share.end; ++bin) {
        for (u64 copy = 0; copy < COPIES; ++copy) {
          counts[bin] += own[(bin * COPIES) + copy];
        }
      }
    }
  }
}

/// Adds this thread's counts of a byte's values to their bins.
static void publish_values(const HistogramArguments& arguments) {
  const Counting counting(arguments);
  const Private* own = private_counts(arguments, worker_index());
  for (u64 place = 0; place < u64{byte_values} * active_channels; ++place) {
    Counter count = 0;
    for (u64 copy = 0; copy < COPIES; ++copy) {
      count += own[(place * COPIES) + copy];
    }
    counting.publish(place / byte_values, place % byte_values, count);
  }
}

KERNEL void histogram_count(const HistogramArguments* arguments) {
#pragma omp parallel
  {
    prepare(*arguments);
    if constexpr (PRIVATE_BITS != 0) {
      __builtin_memset(private_counts(*arguments, worker_index()), 0, arguments->private_bytes);
    }
#pragma omp barrier
    count_own_share(*arguments);
    if constexpr (counts_values) {
      publish_values(*arguments);
    } else if constexpr (PRIVATE_BITS != 0) {
#pragma omp barrier
      gather_bins(*arguments);
    }
  }
}
