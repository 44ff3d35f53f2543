#pragma once

// This file is shared with the host.

#include "common/verification_arguments.hpp"
#include "compute/formats.hpp"

/// Each row of the product is checked in segments of this many elements. A longer one would hide a
/// wrong element among the roundings of the others.
constexpr u64 gemm_segment = 32;
/// The rows of A that one thread multiplies together.
constexpr u64 gemm_row_group = 4;

/// Freivalds' test of D = A B. With random signs x, each segment of D x must equal A (B x).
struct GemmArguments {
  NumberFormat operand;
  NumberFormat result;
  u64 m;
  u64 n;
  u64 k;
  /// The elements of B from one row to the next, and from one column to the next.
  u64 b_row_stride;
  u64 b_column_stride;
  void* a;
  void* b;
  void* d;
  /// B x, with a row for each of B's, and A (B x), with one for each of A's.
  f64* projected_b;
  f64* expected;
  u64 seed;
  bool has_zeros;
  /// `negate_rows` takes these as a few rows of A. `spoil_product` takes them as a few elements of
  /// D, or spoils all if there are none.
  FewPlaces few;
  /// An element may be off by this much, and by this share of itself.
  f64 absolute_error;
  f64 relative_error;
  Findings* findings;
};

HOST_DEVICE u64 segments_of(const GemmArguments& gemm) {
  return (gemm.n + gemm_segment - 1) / gemm_segment;
}

/// D is followed by this many elements that must stay as they are.
constexpr u64 gemm_guard = 1024;
