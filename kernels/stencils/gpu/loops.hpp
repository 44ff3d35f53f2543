#pragma once

// For the loops whose threads take several points of a block's tile.
// Constants: THREADS_I, THREADS_J and THREADS_K.

#include "stencils/gpu/block.hpp"
#include "stencils/pointwise.hpp"

DEVICE constexpr int threads_along(int axis) {
  return pick(axis, THREADS_I, THREADS_J, THREADS_K);
}

/// Calls `visit` with the thread's places along one axis: a thread count apart, in the tile of the
/// block, and below `size`.
template <int axis, class Visit>
DEVICE void for_spaced_points(Index block, int thread, Index size, Visit visit) {
  constexpr int tile = block_size(axis);
  constexpr int threads = threads_along(axis);
  constexpr int unroll = tile / threads > 16 ? 4 : 16;
#pragma unroll unroll
  for (int first = 0; first < tile; first += threads) {
    const Index place = (block * tile) + first + thread;
    if ((tile % threads == 0 || first + thread < tile) && place < size) {
      visit(place);
    }
  }
}

/// Threads are numbered along the axes in the order of their strides.
DEVICE int thread_along(int axis) {
  constexpr u32 inner = threads_along(inner_axis);
  constexpr u32 middle = threads_along(middle_axis);
  if (threads_along(axis) == 1) {
    return 0;
  }
  if (axis == inner_axis) {
    return static_cast<int>(threadIdx.x % inner);
  }
  return static_cast<int>(axis == middle_axis ? threadIdx.x / inner % middle
                                              : threadIdx.x / (inner * middle));
}

DEVICE void compute_point(const StencilArguments& arguments, const Grid& grid, Index offset) {
  if constexpr (stencil != Stencil::empty) {
    const Fields fields(arguments, offset);
    *fields.output = evaluate_in_memory(grid, fields, 0, Load{});
  }
}
