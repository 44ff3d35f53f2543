#pragma once

// These helpers serve the loops whose threads take several points of a block's tile.
// Constants: THREADS_I, THREADS_J and THREADS_K.

#include "stencils/gpu/block.hpp"
#include "stencils/pointwise.hpp"

DEVICE constexpr int threads_along(int axis) {
  return pick(axis, THREADS_I, THREADS_J, THREADS_K);
}

/// How many points a thread takes along the axis, a thread count apart.
DEVICE constexpr int turns_along(int axis) {
  return (block_size(axis) + threads_along(axis) - 1) / threads_along(axis);
}

template <i64 count, class Visit>
DEVICE void for_turns(Visit visit) {
  constexpr int unroll = count > 16 ? 4 : 16;
#pragma unroll unroll
  for (Select<(count >> 31) == 0, u32, i64> turn = 0; turn < count; ++turn) {
    visit(turn);
  }
}

/// Where a thread is along one axis in one of its turns.
struct Place {
  Index index;
  /// Whether the place lies within the block's tile, and within `size`.
  bool is_inside;

  MEMBER Place(int axis, Index block, int turn, int thread, Index size) {
    const int in_tile = (turn * threads_along(axis)) + thread;
    const Index place = (block * block_size(axis)) + in_tile;
    is_inside =
        (block_size(axis) % threads_along(axis) == 0 || in_tile < block_size(axis)) && place < size;
    index = is_inside ? place : 0;
  }
};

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
  const Fields fields(arguments, offset);
  if constexpr (stencil == Stencil::diffusion) {
    // To save registers the compiler would load the coefficient last, and a thread would wait for
    // memory twice. Adding 0 times it to the centre makes it one of the first.
    const Real coefficient = load(fields.coefficient);
    const Real centre = load(fields.input) + (Real{0} * coefficient);
    const auto at = [&](auto step) {
      using To = decltype(step);
      return To::i == 0 && To::j == 0 ? centre : around(grid, fields.input, Load{})(step);
    };
    *fields.output = evaluate(at, [&] { return coefficient; });
  } else if constexpr (stencil != Stencil::empty) {
    *fields.output = evaluate_in_memory(grid, fields, 0, Load{});
  }
}
