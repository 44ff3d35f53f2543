#pragma once

// A field of a structured or an unstructured stencil, as its verifier sees it. This file is shared
// with the host.

#include "common/verification_arguments.hpp"

/// What a field's memory holds at first, halo and guard zones included.
struct Content {
  u64 seed;
  /// The content is noise in [0, scale). With a scale of 0 it is NaNs that differ from place to
  /// place.
  f64 scale;
};

/// Places count elements from the start of the front guard zone.
struct FieldMemory {
  void* memory;
  u64 places;
  Content content;
  /// Only a result has this copy of the values that have passed their check. While the inputs stay
  /// the same, a launch that gives the same bits again needs no reference.
  void* accepted;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): kernels have no std::array
/// How three axes lie within each other in memory.
struct Nesting {
  /// The place where all three indices are 0.
  i64 start;
  /// The slowest stride comes first.
  i64 strides[3];
  /// Which of those strides each axis has.
  u32 ranks[3];
};
// NOLINTEND(modernize-avoid-c-arrays)

struct FieldFillArguments {
  FieldMemory field;
  u64 begin;
  u64 end;
  /// If this is set, the fill also marks every accepted value as unknown.
  bool forgets;
  /// If it is not 0, the threads share out each stretch of this many places, and not the whole.
  u64 period;
};

struct FieldSpoilArguments {
  FieldMemory field;
  /// If this is set, the results get wrong values that look right. Otherwise they get their first
  /// content.
  bool is_plausible;
};
