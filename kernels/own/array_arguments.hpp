#pragma once

// The arguments of the kernels that fill and compare a user's arrays. This file is shared with the
// host.

#include "common/verification_arguments.hpp"
#include "own/formats.hpp"

enum class Fill : u8 { zeros, random, copy, unwritten };

/// How a second data set differs from the first, besides its seed.
enum class Variation : u8 {
  none,
  /// Half of the values change their sign.
  both_signs,
  /// Larger values are more common, so that a sum of values of both signs does not cancel.
  skewed,
};

/// What an array holds before a launch.
struct Contents {
  Fill fill = Fill::zeros;
  Variation variation = Variation::none;
  u64 seed = 0;
  /// A long array's first and last elements come from this seed, and are never varied.
  u64 seed_of_ends = 0;
  /// Floats lie in [low, low + span), and never above `highest`. The span has at most 26 bits.
  f64 low = 0;
  f64 span = 0;
  f64 highest = 0;
  /// Integers lie in [lowest_integer, lowest_integer + integers), where a count of 0 stands for
  /// 2^64.
  u64 lowest_integer = 0;
  u64 integers = 0;
  const void* source = nullptr;
};

/// An array, between two guard zones.
struct GuardedArray {
  void* values = nullptr;
  u64 size = 0;
  /// The elements of each zone.
  u64 guard = 0;
  u64 guard_seed = 0;
  /// The zones of an input hold NaN, which shows in the results of a kernel that reads there.
  bool guards_with_nan = false;
};

struct ContentsArguments {
  GuardedArray array;
  Contents contents;
  /// Without this only the guard zones are filled or compared.
  bool has_contents = true;
  Findings* findings = nullptr;
};

/// The right values of a result, and how far from them a kernel's may be.
struct RightValues {
  const void* values = nullptr;
  /// The seed of unwritten_bits.
  u64 unwritten_seed = 0;
  /// The error may be the greater of `allowed` and `allowed_near_pole` times the value's square.
  f64 allowed = 0;
  f64 allowed_near_pole = 0;
  /// The largest magnitude among the finite ones.
  f64 largest = 0;
  /// Where the right value is not finite, any will do.
  bool only_finite = false;
};

struct ResultArguments {
  void* values = nullptr;
  u64 size = 0;
  RightValues right;
  /// These places are spoiled, or all places if there are none here.
  FewPlaces few{};
  u64 seed = 0;
  bool spoils_with_nan = false;
  /// Only the comparison uses these two.
  Findings* findings = nullptr;
  /// Gets the inverted bits of the largest error, since the atomic operation at hand is a minimum.
  u64* worst_error = nullptr;
};

struct Survey {
  /// These two hold inverted bits, as `worst_error` does.
  u64 largest = no_place;
  u64 largest_change = no_place;
  u64 finite = 0;
  u64 unwritten = 0;
};

struct SurveyArguments {
  const void* values = nullptr;
  u64 size = 0;
  u64 unwritten_seed = 0;
  Survey* survey = nullptr;
  /// What the array held before, if `largest_change` is wanted.
  bool has_before = false;
  Contents before{};
};
