#pragma once

// From a sample to its bin, on any device.
// Constants: SAMPLE, COUNTER, CHANNELS, ACTIVE_CHANNELS, LOOKUP, TABLE_ENTRY.

#include "common/portable.hpp"
#include "histogram/arguments.hpp"

using Sample = SAMPLE;
using Counter = COUNTER;
constexpr int channels = CHANNELS;
constexpr int active_channels = ACTIVE_CHANNELS;
constexpr Lookup lookup = Lookup::LOOKUP;

/// Holds the distance between any two integer samples, and the bits of a float.
using Offset = Select<sizeof(Sample) == 8, u64, u32>;

/// A bin's number in the low half, and in the high half where the levels lie in the cell.
using Entry = TABLE_ENTRY;
constexpr u32 half_bits = 4 * sizeof(Entry);
constexpr u32 half_mask = ~0U >> (32 - half_bits);

constexpr bool has_table = lookup == Lookup::bitmap || lookup == Lookup::thresholds;
constexpr bool counts_values = sizeof(Sample) == 1;

/// The range that is counted, and its bins. `guess` has no branches, so that the look-ups of
/// several samples overlap; `settle` finishes the few that it leaves undecided.
class Binning {
public:
  static constexpr u32 undecided = ~0U;

  /// `table` is the arguments' own, or a copy of it.
  MEMBER Binning(const HistogramArguments& arguments, const void* table)
      : scale_(arguments.scale), levels_(static_cast<const Sample*>(arguments.levels)),
        table_(static_cast<const Entry*>(table)), first_(sample_of(arguments.first)),
        last_(last_of(arguments.last)), bins_(arguments.bins), cell_bits_(arguments.cell_bits) {}

  [[nodiscard]] MEMBER Sample last() const { return last_; }

  [[nodiscard]] MEMBER bool holds(Sample x) const {
    if constexpr (is_floating<Sample>) {
      return static_cast<bool>(static_cast<int>(x >= first_) & static_cast<int>(x <= last_));
    } else {
      return offset(x) <= offset(last_);
    }
  }

  /// Safe for any sample, but meaningless for one outside the range.
  [[nodiscard]] MEMBER u32 guess(Sample sample) const {
    const bool any_is_safe = lookup == Lookup::even && !is_floating<Sample>;
    const Sample x = any_is_safe || holds(sample) ? sample : first_;
    if constexpr (lookup == Lookup::even) {
      return step(x);
    } else if constexpr (lookup == Lookup::bitmap) {
      const auto value = static_cast<u32>(offset(x));
      const Entry entry = table_[value / half_bits];
      return low_half(entry) + count_ones(high_half(entry) << (31 - (value % half_bits)));
    } else if constexpr (lookup == Lookup::thresholds) {
      const u32 key = step(x);
      const Entry entry = table_[key >> cell_bits_];
      const u32 probe = place_in_cell(key) | 1U;
      const u32 bin = low_half(entry) - (probe < high_half(entry) ? 1 : 0);
      return probe == high_half(entry) || is_crowded(entry) ? undecided : bin;
    } else {
      return undecided;
    }
  }

  /// The bin of a sample inside the range.
  [[nodiscard]] MEMBER u32 settle(Sample x, u32 guessed) const {
    if (lookup == Lookup::even || lookup == Lookup::bitmap || guessed != undecided) {
      return guessed;
    }
    u32 low = 0;
    u32 high = bins_ - 1;
    if constexpr (lookup == Lookup::thresholds) {
      const Entry* entry = table_ + (step(x) >> cell_bits_);
      low = is_crowded(entry[0]) ? high_half(entry[0]) : low_half(entry[0]) - 1;
      high = is_crowded(entry[1]) ? high_half(entry[1]) : low_half(entry[1]);
    }
    return last_level(low, high, [x](Sample level) { return level <= x; });
  }

  [[nodiscard]] MEMBER u32 bin(Sample x) const { return settle(x, guess(x)); }

  [[nodiscard]] MEMBER Entry make_entry(u32 cell) const {
    const u32 before =
        last_level(0, bins_ - 1, [&](Sample level) { return cell_of(level) < cell; });
    const auto in_cell = [&](u32 level) {
      return level < bins_ && cell_of(levels_[level]) == cell;
    };
    if constexpr (lookup == Lookup::bitmap) {
      u32 starts = 0;
      for (u32 level = before + 1; in_cell(level); ++level) {
        starts |= 1U << (offset(levels_[level]) % half_bits);
      }
      return halves(before, starts);
    } else {
      if (!in_cell(before + 1)) {
        return halves(before, 0);
      }
      return in_cell(before + 2) ? halves(half_mask, before)
                                 : halves(before + 1, threshold(levels_[before + 1]));
    }
  }

private:
  DEVICE Sample sample_of(u64 bits) {
    using Bits = Select<sizeof(Sample) < 4, Select<sizeof(Sample) == 1, u8, u16>, Offset>;
    return bit_cast<Sample>(static_cast<Bits>(bits));
  }

  /// Below an upper bound of 0 lies a denormal. Where those are flushed, it would let 0 count.
  DEVICE Sample last_of(u64 bits) {
    const Sample last = sample_of(bits);
    if constexpr (is_floating<Sample> && sizeof(Sample) == 4) {
      return static_cast<u32>(bits) > 0x80000000U && last == 0 ? -0x1p-126F : last;
    } else {
      return last;
    }
  }

  DEVICE Entry halves(u32 low, u32 high) { return (static_cast<Entry>(high) << half_bits) | low; }
  DEVICE u32 low_half(Entry entry) { return static_cast<u32>(entry) & half_mask; }
  DEVICE u32 high_half(Entry entry) { return static_cast<u32>(entry >> half_bits); }
  /// A cell with several levels has its first bin in the high half instead.
  DEVICE bool is_crowded(Entry entry) { return low_half(entry) == half_mask; }

  DEVICE Sample just_below(Sample x) {
    if constexpr (is_floating<Sample>) {
      const auto bits = bit_cast<Select<sizeof(Sample) == sizeof(Offset), Offset, Sample>>(x);
      return x > 0 ? sample_of(bits - 1) : -sample_of((bits & (~Offset{0} >> 1U)) + 1);
    } else {
      return static_cast<Sample>(x - 1);
    }
  }

  [[nodiscard]] MEMBER Offset offset(Sample x) const {
    return static_cast<Offset>(x) - static_cast<Offset>(first_);
  }

  [[nodiscard]] MEMBER Offset fraction(u64 half) const {
    if constexpr (sizeof(Offset) == 4) {
      return scale_.fraction[half];
    } else {
      return (static_cast<u64>(scale_.fraction[2 * half]) << 32U) | scale_.fraction[(2 * half) + 1];
    }
  }

  [[nodiscard]] MEMBER u32 step(Sample x) const {
    if constexpr (is_floating<Sample>) {
      // One correction by the exact remainder gives the quotient as a division would round it. A
      // table's steps need only rise with the sample.
      const f64 product = fused(x, scale_.shrink, -scale_.origin) * scale_.steps;
      const f64 near = product * scale_.reciprocal_span;
      const f64 quotient =
          has_table ? near
                    : fused(fused(-near, scale_.span, product), scale_.reciprocal_span, near);
      const auto whole = static_cast<u32>(static_cast<i32>(quotient));
      return whole < scale_.last_step ? whole : scale_.last_step;
    } else {
      // The fraction is too large by less than 1 / span^2, which cannot reach the next step.
      using Wide = Select<sizeof(Offset) == 8, u128, u64>;
      constexpr u32 bits = 8 * sizeof(Offset);
      const Wide distance = offset(x);
      const Wide carry = (distance * fraction(1)) >> bits;
      return static_cast<u32>(((distance * fraction(0)) + carry) >> bits) +
             (static_cast<u32>(distance) * scale_.whole);
    }
  }

  [[nodiscard]] MEMBER u32 cell_of(Sample x) const {
    return lookup == Lookup::bitmap ? static_cast<u32>(offset(x) / half_bits)
                                    : step(x) >> cell_bits_;
  }

  [[nodiscard]] MEMBER u32 place_in_cell(u32 key) const { return key & ((1U << cell_bits_) - 1); }

  /// Probes are odd. So is the threshold, and can equal one, only if a sample below the level has
  /// the level's probe.
  [[nodiscard]] MEMBER u32 threshold(Sample level) const {
    const u32 key = step(level);
    const bool shared = step(just_below(level)) >> 1U == key >> 1U;
    return (place_in_cell(key) & ~1U) | (shared ? 1U : 0U);
  }

  /// The last of the levels after `low`, up to `high`, that passes; `low` if none does.
  template <class Test>
  [[nodiscard]] MEMBER u32 last_level(u32 low, u32 high, Test passes) const {
    while (low < high) {
      const u32 middle = (low + high + 1) / 2;
      const bool passed = passes(levels_[middle]);
      low = passed ? middle : low;
      high = passed ? high : middle - 1;
    }
    return low;
  }

  EvenScale scale_;
  const Sample* levels_;
  const Entry* table_;
  Sample first_;
  Sample last_;
  u32 bins_;
  u32 cell_bits_;
};

/// The calling thread's part of what each call starts with: zeroing the counts, and the table.
DEVICE void prepare(const HistogramArguments& arguments, bool needs_table = true) {
  for_own_indices(static_cast<u64>(arguments.bins) * active_channels,
                  [&](u64 slot) { static_cast<Counter*>(arguments.counts)[slot] = 0; });
  if constexpr (has_table) {
    const Binning binning(arguments, nullptr);
    for_own_indices(needs_table ? arguments.table_entries : 0, [&](u64 cell) {
      static_cast<Entry*>(arguments.table)[cell] = binning.make_entry(static_cast<u32>(cell));
    });
  }
}
