#pragma once

// Shared with the host.

#include "stencils/arguments.hpp"

/// What a field's memory holds before a kernel runs, halo and guard zones included.
struct Content {
  u64 seed;
  /// Noise in [0, scale), or with a scale of 0 NaNs that differ from place to place.
  f64 scale;
};

struct Field {
  /// The start of the front guard zone.
  void* memory;
  /// Elements from there to the first interior point.
  i64 origin;
  Content content;
};

struct Findings {
  u64 mismatches;
  u64 first;
  /// Of the place that was asked to be described.
  f64 expected;
  f64 actual;
};

constexpr u64 no_place = ~0ULL;

/// Places are elements of the field's memory.
struct SweepArguments {
  Field field;
  u64 begin;
  u64 end;
  Findings* findings;
};

/// Places number the interior points, i fastest. Right results are replaced by the first content.
struct CompareArguments {
  Stencil stencil;
  /// A bit for each axis of an average or a Laplacian, 1 for i. For advection, that of the shift.
  u32 axes;
  i64 size[3];
  i64 stride[3];
  /// Points of i that lie together; 1 unless the storage is blocked.
  i64 chunk;
  Field result;
  /// Input and coefficient; or wcon, stage, position and tendency.
  Field inputs[4];

  /// Advection is checked some columns at a time, each with 2 * nz numbers of scratch.
  u64 first_column;
  u64 columns;
  f64* scratch;

  u64 describe;
  Findings* findings;
};
