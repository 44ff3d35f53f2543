// Makes the samples, and counts them in the plainest way, sharing no code with the kernels.
// Constants: SAMPLE, COUNT.

#include "common/verification.hpp"
#include "histogram/generator.hpp"

using Sample = SAMPLE;
using Count = COUNT;
using Bits = Select<sizeof(Sample) >= 4, Select<sizeof(Sample) == 8, u64, u32>,
                    Select<sizeof(Sample) == 2, u16, u8>>;

DEVICE Sample from_bits(u64 bits) {
  return bit_cast<Sample>(static_cast<Bits>(bits));
}

/// The sample must be an integer.
DEVICE u64 above_first(const Stretch& stretch, Sample x) {
  return static_cast<u64>(x) - static_cast<u64>(from_bits(stretch.first));
}

/// Calls `visit(pixel, channel, sample)` for the calling thread's part of the stretch.
template <class Visit>
DEVICE void for_own_samples(const Stretch& stretch, Visit visit) {
  for_own_indices(stretch.end - stretch.begin, [&](u64 i) {
    const u64 pixel = stretch.begin + i;
    for (u32 channel = 0; channel < stretch.channels; ++channel) {
      visit(pixel, channel,
            static_cast<Sample*>(
                stretch.samples)[((pixel - stretch.stored_from) * stretch.channels) + channel]);
    }
  });
}

DEVICE Sample at_fraction(const Stretch& stretch, u64 fraction) {
  const Sample first = from_bits(stretch.first);
  const Sample last = from_bits(stretch.last);
  if constexpr (is_floating<Sample>) {
    // This works with halves, since the whole span may overflow.
    const f64 share = static_cast<f64>(fraction >> 11U) * 0x1p-53;
    const f64 x = 2 * fused(share, (stretch.upper / 2) - (stretch.lower / 2), stretch.lower / 2);
    const f64 capped = x < last ? x : last;
    return static_cast<Sample>(capped > first ? capped : first);
  } else {
    const u128 span = static_cast<u128>(above_first(stretch, last)) + 1;
    return from_bits(stretch.first + static_cast<u64>((span * fraction) >> 64U));
  }
}

DEVICE void fill(const FillArguments& arguments) {
  const Stretch& stretch = arguments.stretch;
  const Generator generator(arguments);
  for_own_samples(stretch, [&](u64 pixel, u32 channel, Sample& x) {
    Random random(arguments.seed, (pixel * stretch.channels) + channel);
    const bool strays = arguments.distribution == Distribution::strays && pixel % 2 == 1;
    x = strays ? from_bits(random.next()) : at_fraction(stretch, generator.fraction(pixel, random));
  });
}

DEVICE void checksum(const ChecksumArguments& arguments) {
  u64 sum = 0;
  for_own_samples(arguments.stretch, [&](u64 pixel, u32 channel, Sample x) {
    const u64 index = (pixel * arguments.stretch.channels) + channel;
    sum += mix(bit_cast<Bits>(x) + (index * 0x9E3779B97F4A7C15ULL));
  });
  atomic_add(arguments.sum, sum);
}

DEVICE void exchange(const ExchangeArguments& arguments) {
  const Stretch& stretch = arguments.stretch;
  for_own_places(arguments.pixels, stretch.pixels, [&](u64 pixel) {
    Sample* samples = static_cast<Sample*>(stretch.samples) + (pixel * stretch.channels);
    Sample* saved = static_cast<Sample*>(arguments.saved) +
                    ((pixel >> arguments.pixels.shift) * stretch.channels);
    Random random(arguments.pixels.seed, pixel);
    for (u32 channel = 0; channel < stretch.channels; ++channel) {
      if (arguments.restores) {
        samples[channel] = saved[channel];
      } else {
        saved[channel] = samples[channel];
        samples[channel] = at_fraction(stretch, random.next());
      }
    }
  });
}

DEVICE u32 even_float_bin(const Stretch& stretch, f64 x, i32 nudge) {
  constexpr f64 epsilon = sizeof(Sample) == 4 ? 0x1p-23 : 0x1p-52;
  if (nudge != 0) {
    x += nudge * epsilon * magnitude(magnitude(x) > magnitude(stretch.lower) ? x : stretch.lower);
  }
  // A power of two changes no rounding, and keeps the widest ranges finite.
  const f64 unit = stretch.lower < -1e290 || stretch.upper > 1e290 ? 0x1p-64 : 1;
  const f64 lower = stretch.lower * unit;
  const f64 place = ((x * unit) - lower) * stretch.bins / ((stretch.upper * unit) - lower);
  const f64 capped = place < stretch.bins - 1 ? place : stretch.bins - 1;
  return capped > 0 ? static_cast<u32>(capped) : 0;
}

/// Not every GPU compiler divides 128-bit numbers, so an estimate is corrected by multiplying.
DEVICE u32 even_integer_bin(const Stretch& stretch, Sample x) {
  const u64 widest = above_first(stretch, from_bits(stretch.last));
  const u128 span = static_cast<u128>(widest) + 1;
  const u128 target = static_cast<u128>(above_first(stretch, x)) * stretch.bins;
  auto bin = static_cast<u32>(static_cast<f64>(above_first(stretch, x)) * stretch.bins /
                              (static_cast<f64>(widest) + 1));
  while (bin * span > target) {
    --bin;
  }
  while ((bin + 1) * span <= target) {
    ++bin;
  }
  return bin;
}

DEVICE u32 range_bin(const Sample* levels, u32 bins, Sample x) {
  u32 bin = 0;
  for (u32 beyond = bins; beyond - bin > 1;) {
    const u32 middle = bin + ((beyond - bin) / 2);
    (x < levels[middle] ? beyond : bin) = middle;
  }
  return bin;
}

DEVICE bool is_counted(const Stretch& stretch, Sample x) {
  if constexpr (is_floating<Sample>) {
    return x >= stretch.lower && x < stretch.upper;
  } else {
    return x >= from_bits(stretch.first) && x <= from_bits(stretch.last);
  }
}

DEVICE Sample flushed(Sample x) {
  constexpr Bits exponent = static_cast<Bits>(0xFFU << 23U);
  return is_floating<Sample> && sizeof(Sample) == 4 && (bit_cast<Bits>(x) & exponent) == 0 ? 0 : x;
}

DEVICE void count(const ReferenceArguments& arguments) {
  const Stretch& stretch = arguments.stretch;
  const u64 copy = worker_index() % arguments.copies;
  const auto count_one = [&](u64 /*pixel*/, u32 channel, Sample sample) {
    const Sample x = arguments.flushes ? flushed(sample) : sample;
    if (channel >= stretch.active_channels || !is_counted(stretch, x)) {
      return;
    }
    u32 bin = 0;
    if (arguments.levels != nullptr) {
      bin = range_bin(static_cast<const Sample*>(arguments.levels), stretch.bins, x);
    } else if constexpr (is_floating<Sample>) {
      bin = even_float_bin(stretch, x, arguments.nudge);
    } else {
      bin = even_integer_bin(stretch, x);
    }
    atomic_add(static_cast<Count*>(arguments.counts) +
                   (((copy * stretch.active_channels) + channel) * stretch.bins) + bin,
               static_cast<Count>(arguments.weight));
  };
  if (arguments.pixels.count == 0) {
    for_own_samples(stretch, count_one);
  }
  for_own_places(arguments.pixels, stretch.pixels, [&](u64 pixel) {
    for (u32 channel = 0; channel < stretch.channels; ++channel) {
      count_one(pixel, channel,
                static_cast<const Sample*>(stretch.samples)[(pixel * stretch.channels) + channel]);
    }
  });
}

DEVICE void fold(const FoldArguments& arguments) {
  for_own_indices(arguments.slots, [&](u64 slot) {
    Count sum = 0;
    for (u64 copy = 0; copy < arguments.copy_count; ++copy) {
      Count& part = static_cast<Count*>(arguments.copies)[(copy * arguments.slots) + slot];
      sum += part;
      part = 0;
    }
    static_cast<Count*>(arguments.counts)[slot] += sum;
  });
}

DEVICE void clear(const ClearArguments& arguments) {
  clear_own_part(arguments.memory, arguments.bytes);
}

constexpr Count guard_count = ~Count{0} / 0xFF * guard_byte;

DEVICE void spoil_counts(const CountsArguments arguments) {
  auto* counts = static_cast<Count*>(arguments.counts);
  const auto* expected = static_cast<const Count*>(arguments.expected);
  const auto spoil = [=](u64 slot) {
    counts[slot] = arguments.is_plausible ? expected[slot] + 1 : guard_count;
  };
  for_own_indices(arguments.few.count == 0 ? arguments.slots : 0, spoil);
  for_own_places(arguments.few, arguments.slots, spoil);
}

/// This only finds whether anything differs. The host then looks at the counts itself.
DEVICE void compare_counts(const CountsArguments arguments) {
  constexpr u64 guard = count_guard_bytes / sizeof(Count);
  const auto* counts = static_cast<const Count*>(arguments.counts);
  const auto* expected = static_cast<const Count*>(arguments.expected);
  Count differences = 0;
  for_own_indices(arguments.slots, [&](u64 slot) { differences |= counts[slot] ^ expected[slot]; });
  for_own_indices(guard, [&](u64 i) {
    differences |= (*(counts - 1 - i) ^ guard_count) | (counts[arguments.slots + i] ^ guard_count);
  });
  if (differences != 0) {
    atomic_add(&arguments.findings->mismatches, u64{1});
  }
}

ON_EVERY_THREAD(verifier_fill, FillArguments, fill)
ON_EVERY_THREAD(verifier_checksum, ChecksumArguments, checksum)
ON_EVERY_THREAD(verifier_exchange, ExchangeArguments, exchange)
ON_EVERY_THREAD(verifier_count, ReferenceArguments, count)
ON_EVERY_THREAD(verifier_fold, FoldArguments, fold)
ON_EVERY_THREAD(verifier_clear, ClearArguments, clear)
ON_EVERY_THREAD(verifier_spoil_counts, CountsArguments, spoil_counts)
ON_EVERY_THREAD(verifier_compare_counts, CountsArguments, compare_counts)
