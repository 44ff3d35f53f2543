#pragma once

// What the host passes to STREAM's verifier. This file is shared with the host.

#include "common/types.hpp"

/// What an array should hold, as multiples of the three inputs plus a constant.
struct Formula {
  u8 a = 0;
  u8 b = 0;
  u8 c = 0;
  u8 constant = 0;
};

/// Each array has a guard zone of this size on either side, which no kernel may write.
constexpr u64 guard_bytes = u64{64} * 1024;

constexpr u64 no_position = ~0ULL;

struct StreamFindings {
  u64 mismatches;
  /// Counted in elements from the start of the front guard zone.
  u64 first_position;
  /// The bytes of the element that `describe` names.
  u128 expected;
  /// The reference for dot and read. Integers add their 32-bit limbs apart, without carries.
  f64 real_sum;
  u64 limb_sums[4]; // NOLINT(modernize-avoid-c-arrays): kernels have no std::array
};

struct VerifierArguments {
  /// The start of the front guard zone.
  void* array;
  u64 size;
  u64 seed;
  /// Of the array's elements and of its guard zones. A sum is of b, or of b * c if c is set.
  Formula inside;
  Formula outside;
  /// fill: write what is certain to fail the check.
  bool poison;
  /// check: the position whose expected value is wanted, or no_position.
  u64 describe;
  StreamFindings* findings;
};
