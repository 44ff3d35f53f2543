#pragma once

// The memory burn. This file is shared with the host.

#include "common/host_device.hpp"

/// What each 64-bit word holds, by its index in the tested memory.
struct BurnPattern {
  u64 first = 0;
  u64 step = 0;
  /// All ones make the words look random.
  u64 scramble = 0;
  /// All ones give the inverse pattern.
  u64 invert = 0;
};

HOST_DEVICE u64 burn_word(const BurnPattern& pattern, u64 index) {
  const u64 word = pattern.first + (index * pattern.step);
  // A product of 32-bit numbers is fast in vectors and on GPUs.
  const u64 product = static_cast<u64>(static_cast<u32>(word)) * static_cast<u32>(word >> 32U);
  return word ^ (product & pattern.scramble) ^ pattern.invert;
}

struct WrongWord {
  u64 index;
  u64 expected;
  u64 actual;
  /// The value of BurnArguments::sweep.
  u64 sweep;
};

constexpr u64 most_wrong_words = 64;

/// This record stays on the device. All wrong words are counted, and the first few are kept.
struct WrongWords {
  u64 count;
  WrongWord first[most_wrong_words];
};

/// A launch takes a whole number of tiles.
constexpr u32 burn_block_size = 256;
constexpr u32 burn_unroll = 4;
constexpr u64 burn_tile_words = u64{2} * burn_block_size * burn_unroll;

/// Each word must hold `before`, and then gets `after`.
struct BurnArguments {
  /// The start of the tested memory.
  u64* words;
  /// The launch's part of that memory.
  u64 begin;
  u64 count;
  BurnPattern before;
  BurnPattern after;
  /// Counts the sweeps over the whole memory.
  u64 sweep;
  WrongWords* wrong;
  bool descends;
};
