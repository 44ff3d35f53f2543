// The plain loops, along the contiguous axis. Constants: LOOP, PREFETCH_BYTES, STREAMS.

#include "stencils/cpu/tiles.hpp"
#include "stencils/pointwise.hpp"

enum class Loop : u8 { flat, fused, blocked };

constexpr Index prefetch_lanes = PREFETCH_BYTES / sizeof(Real);

/// How far the stencil reads beyond its point, in the direction in which the loops advance.
DEVICE Index leading_offset(const Grid& grid) {
  const int reach = stencil == Stencil::diffusion ? 2 : 1;
  for (const int axis : {outer_axis, middle_axis}) {
    if ((AXES & (1 << axis)) != 0) {
      return reach * grid.stride(axis);
    }
  }
  return 0;
}

DEVICE void compute_piece(const Grid& grid, const Fields& fields, Index count) {
  write_row_in_vectors(grid, fields.output, count, [&](auto access, Index place) {
    if (PREFETCH_BYTES > 0 && starts_line(access, place)) {
      const Index ahead = place + prefetch_lanes;
      prefetch(fields.input + ahead + leading_offset(grid));
      if constexpr (stencil == Stencil::diffusion) {
        prefetch(fields.coefficient + ahead);
      }
    }
    return evaluate_in_memory(grid, fields, place, access);
  });
}

/// Computes one row in each of `planes`. It is a function of its own so that the loops around it
/// take none of its registers.
__attribute__((noinline, flatten)) static void compute_rows(const StencilArguments& arguments,
                                                            const Grid& shape, Index offset,
                                                            Index count, Index planes = 1) {
  const Grid grid = shape;
  const Fields row(arguments, offset);
  const auto compute_pieces = [&](Index first, Index size) {
    for (Index plane = 0; plane < lesser<Index>(planes, STREAMS); ++plane) {
      compute_piece(grid, row.moved(first + (plane * grid.stride(outer_axis))), size);
    }
  };
  for (Index plane = 0;
       streaming && vector_part(count) < count && plane < planes && plane < STREAMS; ++plane) {
    // This prefetches the next row's tail, whose plain stores would otherwise hold up the streaming
    // ones.
    __builtin_prefetch(
        row.output + (plane * grid.stride(outer_axis)) + grid.stride(middle_axis) + count - 1, 1);
  }
  constexpr Index piece = greater(lanes, 4 * line_lanes);
  Index first = 0;
  for (; STREAMS > 1 && first + (2 * piece) <= count; first += piece) {
    compute_pieces(first, piece);
  }
  compute_pieces(first, count - first);
  for (Index plane = 0; PREFETCH_BYTES > 0 && plane < planes && plane < STREAMS; ++plane) {
    // The loop passes over the gap between two rows, and so would its prefetches.
    prefetch(row.input + (plane * grid.stride(outer_axis)) + leading_offset(grid) + count +
             prefetch_lanes);
  }
}

STENCIL_KERNEL {
  const auto row_offset = [&](Index row, Index plane) {
    return (row * grid.stride(middle_axis)) + (plane * grid.stride(outer_axis));
  };
  if constexpr (Loop::LOOP == Loop::flat) {
    const Share share = thread_share(grid.flat_size(), greater(lanes, line_lanes));
    compute_rows(arguments, grid, static_cast<Index>(share.begin),
                 static_cast<Index>(share.end - share.begin));
  } else if constexpr (Loop::LOOP == Loop::fused) {
    const Index width = grid.size(inner_axis);
    const Share share = thread_share(grid.size(0) * grid.size(1) * grid.size(2), 1);
    const auto end = static_cast<Index>(share.end);
    for (auto point = static_cast<Index>(share.begin); point < end;) {
      const Index row = point / width;
      const Index count = lesser(end, (row + 1) * width) - point;
      compute_rows(arguments, grid,
                   row_offset(row % grid.size(middle_axis), row / grid.size(middle_axis)) +
                       (point % width),
                   count);
      point += count;
    }
  } else {
    for_own_tiles<inner_axis, middle_axis>(arguments, grid, [&](const Tile& tile) {
      for (Index plane = 0; plane < tile.size[outer_axis]; plane += STREAMS) {
        for (Index row = 0; row < tile.size[middle_axis]; ++row) {
          compute_rows(arguments, grid, tile.offset + row_offset(row, plane), tile.size[inner_axis],
                       tile.size[outer_axis] - plane);
        }
      }
    });
  }
}
