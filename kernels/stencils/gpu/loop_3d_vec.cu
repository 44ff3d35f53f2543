// Each thread takes a brick of adjacent points: one vector wide, and some rows and planes deep.
// The loads and the intermediate results that its points share are made once, in registers.
// Constant: ALIGNED, whether every row starts on a vector's boundary.

#include "stencils/gpu/loops.hpp"

DEVICE constexpr int brick_size(int axis) {
  return block_size(axis) / threads_along(axis);
}

constexpr int lanes = brick_size(inner_axis);
/// Neighbours beside the vector are loaded with as few bytes as the stencil needs.
constexpr int side_lanes = stencil == Stencil::diffusion && lanes > 1 ? 2 : 1;

template <int count>
constexpr u64 access_bytes = (ALIGNED ? count : 1) * sizeof(Real);

/// Loads the same pack for each of its elements, and leaves it to the compiler to merge the loads.
DEVICE Real element(const Real* row, int place) {
  if (place >= 0 && place < lanes) {
    return load_pack<load_hint::read_only, lanes, access_bytes<lanes>>(row).lane[place];
  }
  const int lane = place & (side_lanes - 1);
  return load_pack<load_hint::read_only, side_lanes, access_bytes<side_lanes>>(row + place - lane)
      .lane[lane];
}

/// Of each row, only the first `width` points are stored.
template <int rows, int planes>
DEVICE void compute_brick(const Grid& grid, const Fields& fields, Index width) {
  const auto offset = [&](int row, int plane) {
    return (row * grid.stride(middle_axis)) + (plane * grid.stride(outer_axis));
  };
  Pack<Real, lanes> results[rows * planes];
#pragma unroll
  for (int number = 0; number < rows * planes * lanes; ++number) {
    const int lane = number % lanes;
    const int row = number / lanes % rows;
    const int plane = number / lanes / rows;
    const auto at = [&](auto step) {
      using To = decltype(step);
      return element(fields.input +
                         offset(row + To::along(middle_axis), plane + To::along(outer_axis)),
                     lane + To::along(inner_axis));
    };
    results[number / lanes].lane[lane] =
        evaluate(at, [&] { return element(fields.coefficient + offset(row, plane), lane); });
  }
#pragma unroll
  for (int number = 0; number < rows * planes; ++number) {
    Real* output = fields.output + offset(number % rows, number / rows);
    if (width >= lanes) {
      store_pack<store_hint::plain, access_bytes<lanes>>(output, results[number]);
    } else {
#pragma unroll
      for (int lane = 0; lane < lanes - 1; ++lane) {
        if (lane < width) {
          output[lane] = results[number].lane[lane];
        }
      }
    }
  }
}

STENCIL_KERNEL {
  constexpr int rows = brick_size(middle_axis);
  constexpr int planes = brick_size(outer_axis);
  const Grid grid(arguments);
  Index offset = 0;
  const auto room_along = [&](int axis, int dimension) {
    const Index first = (block_index(arguments, dimension) * block_size(axis)) +
                        (thread_along(axis) * brick_size(axis));
    offset += lesser(first, grid.size(axis)) * grid.stride(axis);
    return grid.size(axis) - first;
  };
  const Index width = room_along(inner_axis, 0);
  const Index height = room_along(middle_axis, 1);
  const Index depth = room_along(outer_axis, 2);
  if (stencil == Stencil::empty || width <= 0) {
    return;
  }
  if (height >= rows && depth >= planes) {
    compute_brick<rows, planes>(grid, Fields(arguments, offset), width);
    return;
  }
#pragma unroll 1
  for (int number = 0; number < rows * planes; ++number) {
    const Index row = number % rows;
    const Index plane = number / rows;
    if (row < height && plane < depth) {
      const Index further = (row * grid.stride(middle_axis)) + (plane * grid.stride(outer_axis));
      compute_brick<1, 1>(grid, Fields(arguments, offset + further), width);
    }
  }
}
