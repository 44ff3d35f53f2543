#pragma once

// The host passes these arguments to the stencils' verifier. This file is shared with the host.

#include "common/float_field_arguments.hpp"
#include "stencils/arguments.hpp"

/// What all fields of a data set have in common. Points are numbered with i fastest.
struct Geometry {
  i64 size[3];
  i64 stride[3];
  /// Points of i that lie together; 1 unless the storage is blocked.
  i64 chunk;
  /// Its start counts from the first interior point, and lies `lead` steps before it on each axis.
  Nesting nesting;
  i64 lead[3];
};

struct Field {
  FieldMemory memory;
  /// The place of the first interior point.
  i64 origin;
};

/// Changes a few points of one field: an input's get other values, and a result's are spoiled.
struct PointChangeArguments {
  Geometry geometry;
  Field field;
  FewPlaces points;
  /// These points of an input get their first content back.
  FewPlaces points_before;
  /// The input must not become negative.
  bool keeps_sign;
  /// The results, whose accepted values are forgotten around each changed point of an input.
  Field results[3];
  /// Each result depends on whole columns.
  bool by_columns;
};

/// These arguments serve the check that an input or a temporary is unchanged.
struct UnchangedArguments {
  Geometry geometry;
  Field field;
  FewPlaces changed;
  bool keeps_sign;
  /// The places that may hold anything.
  u64 free_begin;
  u64 free_end;
  Findings* findings;
};

struct CompareArguments {
  Stencil stencil;
  /// A bit for each axis of an average or a Laplacian, 1 for i. For advection, that of the shift.
  u32 axes;
  Geometry geometry;
  Field result;
  /// These are the input and the coefficient, or else wcon, stage, position and tendency.
  Field inputs[4];
  /// The places that may hold anything, unless they are interior points.
  u64 free_begin;
  u64 free_end;

  /// Advection updates its result in place, so this many launches have built on each other.
  u32 launches;
  /// The accepted values are those of another number of launches.
  bool solves_all;
  /// The reference solves this many columns at a time, each with 3 * nz numbers of scratch.
  u64 slots;
  f64* scratch;

  Findings* findings;
};
