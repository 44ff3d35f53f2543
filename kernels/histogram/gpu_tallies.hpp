#pragma once

// The ways in which a block counts in shared memory. A slot is one bin of one channel. Each tally
// starts from zeroed words; `drain`, after a barrier, gives each slot's count to one thread.
// Constant: PADDED, whether the 32-bit counts have room for their padding.

#include "common/gpu_pack.hpp"
#include "histogram/binning.hpp"

/// Tallies take several at once, so that their latencies overlap. A count of 0 is none.
struct Increment {
  u32 slot;
  u32 count;
};

struct TallyMemory {
  u32* words;
  u32 word_count;
  u32 slots;
  u32 copies;
  /// The global counts, which take what the words cannot hold.
  Counter* counts;
};

/// A word for each slot. With 32 copies, each lane has a bank to itself.
class WordTally {
public:
  /// Lanes that increment one word are served together, so a frequent slot costs nothing more.
  static constexpr bool minds_repeats = false;
  static constexpr bool overflows_often = false;

  MEMBER explicit WordTally(const TallyMemory& memory)
      : memory_(memory), own_(memory.words + (threadIdx.x & (memory.copies - 1))) {}

  /// No count is above 1.
  template <int size>
  MEMBER void add(const Pack<Increment, size>& increments) const {
    const auto add_one = [&](u32 slot) {
      // In bytes, the address takes a single multiply-add.
      const u32 offset = padded(slot) * (4 * memory_.copies);
      atomicAdd(reinterpret_cast<u32*>(reinterpret_cast<u8*>(own_) + offset), 1U);
    };
    bool all_count = true;
#pragma unroll
    for (const Increment& increment : increments.lane) {
      all_count &= increment.count != 0;
    }
    // A conditional atomic is a branch, so the usual case takes one for all of them.
    if (all_count) {
#pragma unroll
      for (const Increment& increment : increments.lane) {
        add_one(increment.slot);
      }
      return;
    }
#pragma unroll
    for (const Increment& increment : increments.lane) {
      if (increment.count != 0) {
        add_one(increment.slot);
      }
    }
  }

  template <class Take>
  MEMBER void drain(Take take) const {
    for (u32 slot = threadIdx.x; slot < memory_.slots; slot += blockDim.x) {
      u32 count = 0;
      for (u32 copy = 0; copy < memory_.copies; ++copy) {
        count +=
            memory_.words[(padded(slot) * memory_.copies) + ((copy + slot) & (memory_.copies - 1))];
      }
      take(slot, count);
    }
  }

private:
  [[nodiscard]] static MEMBER u32 padded(u32 slot) {
    return PADDED ? slot + (slot >> padding_shift) : slot;
  }

  TallyMemory memory_;
  u32* own_;
};

/// Several slots in a word. A field may overflow into its neighbours: the thread that causes this
/// has seen the whole word, and makes up the difference in the global counts.
template <u32 bits>
class PackedTally {
public:
  static constexpr bool minds_repeats = true;
  static constexpr bool overflows_often = bits == 8;

  MEMBER explicit PackedTally(const TallyMemory& memory)
      : memory_(memory), idle_word_(threadIdx.x % 32 % memory.word_count) {
    if (bits == 8 &&
        memory.word_count > (word_of(memory.slots - 1) | (spacing - 1)) + (2 * overflow_lines)) {
      overflows_ = memory.words + (memory.word_count - (2 * overflow_lines));
    }
  }

  template <int size>
  MEMBER void add(const Pack<Increment, size>& increments) const {
    u32 before[size];
    // If a count of less than half a field makes it overflow, its top bit is cleared.
    constexpr u32 top_bits = ~0U / full << (bits - 1);
    u32 cleared = 0;
#pragma unroll
    for (int i = 0; i < size; ++i) {
      const auto [slot, count] = increments.lane[i];
      const u32 addend = count << shift(slot);
      before[i] = atomicAdd(memory_.words + (count == 0 ? idle_word_ : word_of(slot)), addend);
      cleared |= count > full / 2 ? top_bits : before[i] & ~(before[i] + addend);
    }
    if ((cleared & top_bits) != 0) {
#pragma unroll
      for (int i = 0; i < size; ++i) {
        follow_carries(increments.lane[i], before[i]);
      }
    }
  }

  template <class Take>
  MEMBER void drain(Take take) const {
    for (u32 slot = threadIdx.x; slot < memory_.slots; slot += blockDim.x) {
      take(slot, field(memory_.words[word_of(slot)], slot));
    }
    for (u32 line = threadIdx.x; overflows_ != nullptr && line < overflow_lines;
         line += blockDim.x) {
      if (overflows_[line] != 0) {
        correct_counts(overflows_[line] - 1, overflows_[overflow_lines + line]);
      }
    }
  }

private:
  static constexpr u32 fields = 32 / bits;
  static constexpr u32 full = (1U << bits) - 1;

  /// The slots of a word are this far apart. Frequent slots are often neighbours, and in one word
  /// their bytes would take turns, and keep overflowing into each other.
  static constexpr u32 spacing = bits == 8 ? 32 : 1;
  static constexpr u32 row_slots = fields * spacing;

  DEVICE u32 word_of(u32 slot) { return (slot / row_slots * spacing) | (slot % spacing); }
  DEVICE u32 shift(u32 slot) { return slot / spacing % fields * bits; }
  DEVICE u32 field(u32 word, u32 slot) { return (word >> shift(slot)) & full; }
  DEVICE bool is_top_field(u32 slot) { return shift(slot) == 32 - bits; }

  /// As a real loop around an atomic, this would split a warp for good, at five times the cost.
  MEMBER void follow_carries(Increment increment, u32 before) const {
    auto [slot, carries] = increment;
#pragma unroll
    for (u32 step = 0; step < fields; ++step) {
      carries = (field(before, slot) + carries) >> bits;
      if (carries == 0) {
        return;
      }
      keep_carries(slot, carries);
      if (is_top_field(slot)) {
        return;
      }
      slot += spacing;
    }
  }

  /// Bytes overflow so often that all blocks would queue at the frequent slots' global counts. So
  /// the first slot to reach a line of a small cache keeps its carries there.
  MEMBER void keep_carries(u32 slot, u32 carries) const {
    if (bits == 8 && overflows_ != nullptr) {
      u32* line = overflows_ + ((slot * 0x9E3779B1U) / (~0U / overflow_lines + 1));
      const u32 owner = atomicCAS(line, 0U, slot + 1);
      if (owner == 0 || owner == slot + 1) {
        atomicAdd(line + overflow_lines, carries);
        return;
      }
    }
    correct_counts(slot, carries);
  }

  /// A carry takes a whole field's worth from its slot, and gives the next field 1 too much.
  MEMBER void correct_counts(u32 slot, u32 carries) const {
    if (slot < memory_.slots) {
      atomicAdd(memory_.counts + slot, static_cast<Counter>(carries) << bits);
    }
    if (!is_top_field(slot) && slot + spacing < memory_.slots) {
      atomicAdd(memory_.counts + slot + spacing, Counter{0} - carries);
    }
  }

  TallyMemory memory_;
  /// A count of 0 is added here, which spares a branch. Each lane has a bank to itself.
  u32 idle_word_;
  /// The owners of the cache's lines, and then their carries. It is null if there is no room for
  /// it.
  u32* overflows_ = nullptr;
};

/// For more slots than fit: the first slot to reach a line keeps it, and the others go to global
/// memory. Frequent slots, whose global atomics would queue at one address, tend to come first.
class CachedTally {
public:
  static constexpr bool minds_repeats = true;
  static constexpr bool overflows_often = false;

  /// The words are a power of two: the lines' owners, each its slot + 1, and then their counts.
  /// Line 0 never gets an owner. It counts the misses, which spares the hits a branch.
  MEMBER explicit CachedTally(const TallyMemory& memory)
      : memory_(memory), lines_(memory.word_count / 2), hash_shift_(32 - count_ones(lines_ - 1)) {}

  template <int size>
  MEMBER void add(const Pack<Increment, size>& increments) const {
    u32 owners[size];
#pragma unroll
    for (int i = 0; i < size; ++i) {
      // A line changes its owner once, so a stale look costs only an exchange.
      owners[i] = *static_cast<volatile u32*>(line_of(increments.lane[i].slot));
    }
    bool any_misses = false;
#pragma unroll
    for (int i = 0; i < size; ++i) {
      const auto [slot, count] = increments.lane[i];
      const bool hits = count == 1 && owners[i] == slot + 1;
      atomicAdd((hits ? line_of(slot) : memory_.words) + lines_, 1U);
      any_misses |= count != 0 && !hits;
    }
    if (any_misses) {
#pragma unroll
      for (int i = 0; i < size; ++i) {
        const auto [slot, count] = increments.lane[i];
        if (count > 1 || (count == 1 && owners[i] != slot + 1)) {
          add_slowly(increments.lane[i], owners[i]);
        }
      }
    }
  }

  template <class Take>
  MEMBER void drain(Take take) const {
    for (u32 line = 1 + threadIdx.x; line < lines_; line += blockDim.x) {
      take(memory_.words[line] - 1, memory_.words[lines_ + line]);
    }
  }

private:
  [[nodiscard]] MEMBER u32* line_of(u32 slot) const {
    return memory_.words + (((slot + 1) * 0x9E3779B1U) >> hash_shift_);
  }

  MEMBER void add_slowly(Increment increment, u32 owner) const {
    const auto [slot, count] = increment;
    if (owner == 0 && line_of(slot) != memory_.words) {
      owner = atomicCAS(line_of(slot), 0U, slot + 1);
      owner = owner == 0 ? slot + 1 : owner;
    }
    if (owner == slot + 1) {
      atomicAdd(line_of(slot) + lines_, count);
    } else {
      atomicAdd(memory_.counts + slot, static_cast<Counter>(count));
    }
  }

  TallyMemory memory_;
  u32 lines_;
  u32 hash_shift_;
};

/// Atomics on one address take turns. So a slot that comes twice is counted in a register from then
/// on, until another does.
class Streak {
public:
  /// Whether a slot that has come twice takes over. Unless it came `only`, it must not displace one
  /// that has proved frequent, whose count would then overflow into the global memory.
  [[nodiscard]] MEMBER bool yields_to(u32 slot, bool only) const {
    return slot != held_ && (only || count_ < 4);
  }

  /// Gives what was counted so far.
  MEMBER Increment hold(u32 slot) {
    const Increment counted = rest();
    held_ = slot;
    count_ = 0;
    return counted;
  }

  /// What the tally gets in place of this sample, which may be one that does not count.
  MEMBER Increment pass(u32 slot, bool counts) {
    count_ += counts && slot == held_ ? 1 : 0;
    previous_ = slot;
    return {slot, counts && slot != held_ ? 1U : 0U};
  }

  [[nodiscard]] MEMBER u32 previous() const { return previous_; }
  [[nodiscard]] MEMBER Increment rest() const { return {held_, count_}; }

private:
  u32 previous_ = 0;
  u32 held_ = 0;
  u32 count_ = 0;
};
