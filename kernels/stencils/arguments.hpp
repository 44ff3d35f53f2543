#pragma once

// The host passes these arguments to the stencil kernels, and includes this file too.

#include "common/types.hpp"

enum class Stencil : u8 {
  empty,
  copy,
  onesided_average,
  symmetric_average,
  laplacian,
  diffusion,
  advection,
};

/// The fields of u, v or w.
struct ComponentFields {
  void* stage;
  void* position;
  void* tendency;
  /// The kernel reads this field, and overwrites it with the result.
  void* stage_tendency;
  /// Only strategies that keep elimination coefficients in whole fields use these two.
  void* upper;
  void* right;
};

/// Each field's address is that of its first interior point. All have the same strides.
struct StencilArguments {
  void* input;
  void* coefficient;
  void* output;
  void* wcon;
  ComponentFields components[3];
  /// Advection's running solution, where a strategy keeps it in a field.
  void* solution;

  /// The sizes and strides are along i, j and k. In blocked storage the first stride is from chunk
  /// to chunk.
  i64 size[3];
  i64 stride[3];

  /// A GPU's grid may be too small for all blocks, and is then launched several times.
  u32 first_block[3];

  /// A CPU's tile, and each thread's buffers.
  i64 tile[3];
  void* scratch;
  u64 thread_scratch_bytes;
};

/// A guard zone lies on both sides of each field. Kernels may read into it, by up to two vectors,
/// but not write.
constexpr u64 field_guard_bytes = 2048;
