#pragma once

// The host passes these arguments to the histograms' verifier. This file is shared with the host.

#include "common/verification_arguments.hpp"

/// The problem as the user stated it, and a stretch of its samples.
struct Stretch {
  /// The address of the pixel `stored_from`, which is 0 unless a part is being generated for a
  /// comparison.
  void* samples;
  u64 stored_from;
  u64 begin;
  u64 end;
  u64 pixels;
  u32 channels;
  u32 active_channels;
  u32 bins;
  /// The lowest and the highest sample that count, in the low bytes.
  u64 first;
  u64 last;
  /// Only floats use these two bounds.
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
  /// The number of random words that are combined by AND. With none, all samples have one value.
  u32 words;
};

struct ChecksumArguments {
  Stretch stretch;
  u64* sum;
};

/// Gives a few pixels other samples within the range, or gives them their own back.
struct ExchangeArguments {
  Stretch stretch;
  FewPlaces pixels;
  /// This has room for the samples of those pixels.
  void* saved;
  bool restores;
};

/// The counts here and below have the width of the kernel's, and no sign.
struct ReferenceArguments {
  Stretch stretch;
  /// If there are any, only these pixels of the stretch are counted.
  FewPlaces pixels;
  /// This is null for even bins.
  const void* levels;
  /// Moves each float by this many times its rounding error, but not out of the range.
  i32 nudge;
  /// Takes each denormal float32 for zero.
  bool flushes;
  /// `copies` histograms, whose sum is the reference.
  void* counts;
  u32 copies;
  /// What each sample adds: 1, or -1 to take it out again.
  i32 weight;
};

/// Adds the copies to the counts, and zeroes them.
struct FoldArguments {
  void* counts;
  void* copies;
  u32 copy_count;
  u64 slots;
};

struct ClearArguments {
  void* memory;
  u64 bytes;
};

/// The counts have a guard zone of this size on either side, in which each byte has that value.
constexpr u64 count_guard_bytes = 1024;
constexpr u8 guard_byte = 0x5A;

struct CountsArguments {
  void* counts;
  const void* expected;
  u64 slots;
  /// Spoiling uses these two: the slots, or all if there are none, and whether they get values that
  /// look right.
  FewPlaces few;
  bool is_plausible;
  /// Only the comparison uses this.
  Findings* findings;
};
