#pragma once

// Shared with the host.

#include "common/types.hpp"

/// The problem as the user stated it, and a stretch of its samples.
struct Stretch {
  void* samples;
  u64 begin;
  u64 end;
  u64 pixels;
  u32 channels;
  u32 active_channels;
  u32 bins;
  /// The lowest and the highest sample that count, in the low bytes.
  u64 first;
  u64 last;
  /// For floats.
  f64 lower;
  f64 upper;
};

enum class Distribution : u8 {
  bits,
  normal,
  zipf,
  sorted,
  /// Every other sample is any pattern of bits: outside the range, infinite or NaN.
  strays,
};

struct FillArguments {
  Stretch stretch;
  u64 seed;
  Distribution distribution;
  /// How many random words are and-ed; none gives one value.
  u32 words;
};

struct ChecksumArguments {
  Stretch stretch;
  u64* sum;
};

struct ReferenceArguments {
  Stretch stretch;
  /// Null for even bins.
  const void* levels;
  /// Moves each float by this many times its rounding error, but not out of the range.
  i32 nudge;
  /// `copies` histograms, whose sum is the reference.
  u64* counts;
  u32 copies;
  /// What each sample adds: 1, or -1 to take it out again.
  u64 weight;
};
