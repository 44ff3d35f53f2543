#pragma once

// All GPU stencils build on this file.
// Constants: THREADS, and BLOCK_I, BLOCK_J and BLOCK_K, the tile of points that a block owns.

#include "common/gpu_pack.hpp"
#include "stencils/grid.hpp"

#define STENCIL_KERNEL                                                                             \
  KERNEL void __launch_bounds__(THREADS) stencil_kernel(StencilArguments arguments)
/// Use this for threads with many loads. The compiler spends registers on issuing them early, at
/// the cost of fewer threads on a multiprocessor.
#define EAGER_STENCIL_KERNEL                                                                       \
  KERNEL void __launch_bounds__(THREADS, 1) stencil_kernel(StencilArguments arguments)

constexpr int block_i = BLOCK_I;
constexpr int block_j = BLOCK_J;
constexpr int block_k = BLOCK_K;

DEVICE constexpr int pick(int axis, int i, int j, int k) {
  return (axis == 0 ? i : 0) + (axis == 1 ? j : 0) + (axis == 2 ? k : 0);
}

DEVICE constexpr int block_size(int axis) {
  return pick(axis, block_i, block_j, block_k);
}

/// `dimension` selects x, y or z.
DEVICE Index block_index(const StencilArguments& arguments, int dimension) {
  return static_cast<Index>(arguments.first_block[dimension]) +
         pick(dimension, static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y),
              static_cast<int>(blockIdx.z));
}

DEVICE int thread_index(int dimension) {
  return pick(dimension, static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y),
              static_cast<int>(threadIdx.z));
}

/// Loads through the read-only cache where the field is constant.
struct Load {
  MEMBER Real operator()(const Real* address) const {
    return load_pack<load_hint::read_only, 1, sizeof(Real)>(address).lane[0];
  }
  MEMBER Real operator()(Real* address) const { return *address; }
};

DEVICE Real load(const Real* address) {
  return Load{}(address);
}
