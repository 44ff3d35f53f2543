#pragma once

// The verifiers of all families use these types. This file is shared with the host.

#include "common/types.hpp"

constexpr u64 no_place = ~0ULL;
/// This is added to the place of a stray write, so that any wrong result comes before it.
constexpr u64 first_stray = 1ULL << 62U;

/// A few scattered places of an array: one in each of the first `count` runs of 2^shift places.
/// The last one may lie past the array's end. The default is no place at all.
struct FewPlaces {
  u32 count = 0;
  u32 shift = 0;
  u32 start = 0;
  u32 step = 0;
  /// The seed of the values that these places get.
  u64 seed = 0;
};

/// What a comparison has found. It stays on the device, and is written only where there is a fault.
struct Findings {
  u64 mismatches = 0;
  /// How many of them are in places that no kernel may write.
  u64 strays = 0;
  u64 first = no_place;
  /// This is set for a second run of the comparison, which then gives the two values at this place.
  u64 describe = no_place;
  /// The bytes of those values.
  u128 expected = 0;
  u128 actual = 0;
};
