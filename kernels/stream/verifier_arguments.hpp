#pragma once

// The host passes these arguments to STREAM's verifier. This file is shared with the host.

#include "common/verification_arguments.hpp"

/// What an array should hold, as multiples of the three inputs plus a constant.
struct Formula {
  u16 a = 0;
  u16 b = 0;
  u16 c = 0;
  u16 constant = 0;
};

/// Each array has a guard zone of this size on either side, which no kernel may write.
constexpr u64 guard_bytes = u64{64} * 1024;

/// These members decide the values of the inputs.
struct StreamInputs {
  u64 size;
  u64 seed;
  /// Here b and c have other values, of any sign, and integers any bits.
  FewPlaces changed;
  /// b has other values throughout. In float32 they have both signs, so that a sum is small.
  bool is_replaced;
};

enum class Poison : u8 { none, plausible, invalid };

/// Places count elements from the start of the front guard zone.
struct ArrayArguments {
  /// The start of the front guard zone.
  void* array;
  StreamInputs inputs;
  /// The formulas of the array's elements and of its guard zones.
  Formula inside;
  Formula outside;
  /// The fill gives the elements this in place of their right values. It leaves the guard zones
  /// alone.
  Poison poison;
  /// The check allows a float this relative error, in epsilons.
  u32 epsilons;
  Findings* findings;
};

/// The arrays are given by their first elements, and are null where they do not exist.
struct ChangeArguments {
  void* a;
  void* b;
  void* c;
  StreamInputs inputs;
  /// These get their original values back.
  FewPlaces changed_before;
  FewPlaces spoiled;
  /// A reduction's result is spoiled too, and its scratch memory cleared.
  void* sum;
  Poison sum_poison;
  void* scratch;
  u64 scratch_bytes;
};

/// The reference for dot and read. Integers add their 32-bit limbs apart, without carries.
struct ReferenceSum {
  f64 real;
  u64 limbs[4]; // NOLINT(modernize-avoid-c-arrays): kernels have no std::array
};

struct SumArguments {
  StreamInputs inputs;
  /// The terms are b * c, and otherwise b.
  bool has_c;
  /// Gives what the changed places add to the sum, and otherwise the sum without them.
  bool changes_only;
  ReferenceSum* sum;
};
