#pragma once

// The host passes these arguments to a STREAM kernel. This file is shared with the host.

#include "common/types.hpp"

/// The scalar is even, so that b + scalar * c is odd for the odd integer inputs and nstream changes
/// every a.
constexpr int stream_scalar = 6;

/// A reduction may add this many terms in the element type before it widens to the sum's type.
/// The verifier's tolerance allows for no more.
constexpr int max_narrow_terms = 64;

/// Kernels write a and read b and c. An array that no chosen kernel uses is null.
struct StreamArguments {
  void* a;
  const void* b;
  const void* c;
  u64 size;
  /// Where dot and read leave their result, as a Sum.
  void* sum;
  /// GPU reductions keep their partial sums here. Its first word is zero before the first launch.
  void* scratch;
  u64 scratch_bytes;
  /// In a GPU's reduction, each block takes this many consecutive tiles.
  u64 tiles_per_block;
};
