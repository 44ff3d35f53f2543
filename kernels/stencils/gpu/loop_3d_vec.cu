// Each thread takes a brick of adjacent points: one vector wide, and some rows and planes deep.
// The loads and the intermediate results that its points share are made once, in registers.
// Constants: ALIGNED, whether every row starts on a vector's boundary; RAGGED, whether rows end
// within a sector; and BAND, how many blocks of rows go through all planes before the next ones
// start, or 0 for all of them.

#include "stencils/gpu/loops.hpp"

constexpr int brick_sizes[] = {BLOCK_I / THREADS_I, BLOCK_J / THREADS_J, BLOCK_K / THREADS_K};
constexpr int lanes = brick_sizes[inner_axis];
constexpr int brick_rows = brick_sizes[middle_axis];
constexpr int brick_planes = brick_sizes[outer_axis];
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

/// A store into a part of a sector that is not in the cache is slow, since the memory must merge it
/// with the rest. So the last sectors of rows that come a little later are fetched now.
DEVICE void fetch_row_ends(const StencilArguments& arguments, const Grid& grid, Index offset) {
  constexpr Index distance = 1'000'000 / sizeof(Real);
  const Index unit = grid.stride(grid.stride(outer_axis) < distance ? outer_axis : middle_axis);
  const i64 ahead = i64{offset} + ((distance / unit + 1) * unit);
#pragma unroll
  for (int number = 0; number < brick_rows * brick_planes; ++number) {
    const i64 end = ahead + (i64{number % brick_rows} * grid.stride(middle_axis)) +
                    (i64{number / brick_rows} * grid.stride(outer_axis));
    if (end < grid.flat_size()) {
      prefetch_block(static_cast<const Real*>(arguments.output) + (end & -i64{16 / sizeof(Real)}),
                     16);
    }
  }
}

EAGER_STENCIL_KERNEL {
  const Grid grid(arguments);
  Index offset = 0;
  const auto room_along = [&](int axis, Index block) {
    const Index first = (block * block_size(axis)) +
                        (Index{thread_along(axis)} * (block_size(axis) / threads_along(axis)));
    offset += lesser(first, grid.size(axis)) * grid.stride(axis);
    return grid.size(axis) - first;
  };
  constexpr u32 band = BAND > 0 ? BAND : 1;
  const auto y = static_cast<u32>(block_index(arguments, 1));
  const Index z = block_index(arguments, 2);
  const Index width = room_along(inner_axis, block_index(arguments, 0));
  const Index height = room_along(middle_axis, BAND > 0 ? (z * band) + (y % band) : y);
  const Index depth = room_along(outer_axis, BAND > 0 ? y / band : z);
  if (stencil == Stencil::empty || width <= 0) {
    return;
  }
  if (RAGGED && width <= lanes) {
    fetch_row_ends(arguments, grid, offset);
  }
  if (height >= brick_rows && depth >= brick_planes) {
    compute_brick<brick_rows, brick_planes>(grid, Fields(arguments, offset), width);
    return;
  }
#pragma unroll 1
  for (int number = 0; number < brick_rows * brick_planes; ++number) {
    const Index row = number % brick_rows;
    const Index plane = number / brick_rows;
    if (row < height && plane < depth) {
      const Index further = (row * grid.stride(middle_axis)) + (plane * grid.stride(outer_axis));
      compute_brick<1, 1>(grid, Fields(arguments, offset + further), width);
    }
  }
}
