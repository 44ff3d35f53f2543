#pragma once

// The ways in which a block counts in shared memory. A slot is one bin of one channel. Each tally
// starts from zeroed words; `drain`, after a barrier, gives each slot's count to one thread.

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

  MEMBER explicit WordTally(const TallyMemory& memory)
      : memory_(memory), own_(memory.words + (threadIdx.x & (memory.copies - 1))) {}

  /// No count is above 1.
  template <int size>
  MEMBER void add(const Pack<Increment, size>& increments) const {
#pragma unroll
    for (const Increment& increment : increments.lane) {
      // In bytes, the address takes a single multiply-add.
      const u32 offset = increment.slot * (4 * memory_.copies);
      if (increment.count != 0) {
        atomicAdd(reinterpret_cast<u32*>(reinterpret_cast<u8*>(own_) + offset), 1U);
      }
    }
  }

  template <class Take>
  MEMBER void drain(Take take) const {
    for (u32 slot = threadIdx.x; slot < memory_.slots; slot += blockDim.x) {
      u32 count = 0;
      for (u32 copy = 0; copy < memory_.copies; ++copy) {
        count += memory_.words[(slot * memory_.copies) + ((copy + slot) & (memory_.copies - 1))];
      }
      take(slot, count);
    }
  }

private:
  TallyMemory memory_;
  u32* own_;
};

/// Several slots in a word. A field may overflow into its neighbours: the thread that causes this
/// has seen the whole word before and after, and makes up the difference in the global counts.
template <u32 bits>
class PackedTally {
public:
  static constexpr bool minds_repeats = true;

  MEMBER explicit PackedTally(const TallyMemory& memory) : memory_(memory) {}

  template <int size>
  MEMBER void add(const Pack<Increment, size>& increments) const {
    u32 before[size];
    u32 sums = 0;
#pragma unroll
    for (int i = 0; i < size; ++i) {
      const auto [slot, count] = increments.lane[i];
      before[i] = count == 0 ? 0 : atomicAdd(memory_.words + (slot / fields), count << shift(slot));
      sums |= field(before[i], slot) + count;
    }
    if (sums > full) {
#pragma unroll
      for (int i = 0; i < size; ++i) {
        make_up(increments.lane[i], before[i]);
      }
    }
  }

  template <class Take>
  MEMBER void drain(Take take) const {
    for (u32 slot = threadIdx.x; slot < memory_.slots; slot += blockDim.x) {
      take(slot, field(memory_.words[slot / fields], slot));
    }
  }

private:
  static constexpr u32 fields = 32 / bits;
  static constexpr u32 full = (1U << bits) - 1;

  DEVICE u32 shift(u32 slot) { return slot % fields * bits; }
  DEVICE u32 field(u32 word, u32 slot) { return (word >> shift(slot)) & full; }

  /// As a real loop around an atomic, this would split a warp for good, at five times the cost.
  MEMBER void make_up(Increment increment, u32 before) const {
    const auto [slot, count] = increment;
    if (field(before, slot) + count <= full) {
      return;
    }
    const u32 after = before + (count << shift(slot));
#pragma unroll
    for (u32 place = 0; place < fields; ++place) {
      const u32 other = (slot / fields * fields) + place;
      const Counter missing = static_cast<Counter>(other == slot ? count : 0) +
                              field(before, place) - field(after, place);
      if (missing != 0 && other < memory_.slots) {
        atomicAdd(memory_.counts + other, missing);
      }
    }
  }

  TallyMemory memory_;
};

/// For more slots than fit: the first slot to reach a line keeps it, and the others go to global
/// memory. Frequent slots, whose global atomics would queue at one address, tend to come first.
class CachedTally {
public:
  static constexpr bool minds_repeats = true;

  /// The words are a power of two: the lines' owners, each its slot + 1, and then their counts.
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
#pragma unroll
    for (int i = 0; i < size; ++i) {
      const auto [slot, count] = increments.lane[i];
      if (count != 0) {
        const u32 owner = owners[i] != 0 ? owners[i] : atomicCAS(line_of(slot), 0U, slot + 1);
        if (owner == 0 || owner == slot + 1) {
          atomicAdd(line_of(slot) + lines_, count);
        } else {
          atomicAdd(memory_.counts + slot, static_cast<Counter>(count));
        }
      }
    }
  }

  template <class Take>
  MEMBER void drain(Take take) const {
    for (u32 line = threadIdx.x; line < lines_; line += blockDim.x) {
      take(memory_.words[line] - 1, memory_.words[lines_ + line]);
    }
  }

private:
  [[nodiscard]] MEMBER u32* line_of(u32 slot) const {
    return memory_.words + ((slot * 0x9E3779B1U) >> hash_shift_);
  }

  TallyMemory memory_;
  u32 lines_;
  u32 hash_shift_;
};

/// Atomics on one address take turns. So a slot that comes twice in a row is counted in a register
/// from then on, until another does.
class Streak {
public:
  /// What the tally gets in place of this sample, which may be one that does not count.
  MEMBER Increment pass(u32 slot, bool counts) {
    const bool held = counts && slot == held_;
    const bool takes_over = counts && !held && slot == previous_;
    const Increment passed = takes_over ? rest() : Increment{slot, counts ? 1U : 0U};
    count_ = (takes_over ? 0 : count_) + (held || takes_over ? 1 : 0);
    held_ = takes_over ? slot : held_;
    previous_ = slot;
    return {passed.slot, held ? 0 : passed.count};
  }

  [[nodiscard]] MEMBER Increment rest() const { return {held_, count_}; }

private:
  u32 previous_ = 0;
  u32 held_ = 0;
  u32 count_ = 0;
};
