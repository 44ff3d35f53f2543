#pragma once

// Buffers whose every byte is known from its place. This file is shared with the host.

#include "common/host_device.hpp"
#include "common/verification_arguments.hpp"

/// A buffer has this much before its content, and at least this much after it.
constexpr u64 pattern_guard_bytes = 4096;

struct Pattern {
  u64 seed = 0;
  /// This is added to each word.
  u32 offset = 0;
  /// If this is not 0, each word is so much more than the one before, and the seed has no part.
  u32 slope = 0;
};

HOST_DEVICE u32 pattern_word(const Pattern& pattern, u64 index) {
  // The mixing constants are those of MurmurHash3. 32-bit products are fast in vectors.
  u32 bits = (static_cast<u32>(index) + static_cast<u32>(pattern.seed)) * 0xCC9E2D51U;
  bits = ((bits ^ (bits >> 16U)) + static_cast<u32>((pattern.seed + index) >> 32U)) * 0x85EBCA6BU;
  bits = (bits ^ (bits >> 13U)) * 0xC2B2AE35U;
  return pattern.offset +
         (pattern.slope != 0 ? pattern.slope * static_cast<u32>(index) : bits ^ (bits >> 16U));
}

struct PatternArguments {
  /// The first word of the content.
  u32* words;
  u64 bytes;
  Pattern content;
  /// Each buffer has its own guard pattern, so that copying too much shows.
  Pattern guard;
  Findings* findings;
};
