// The plain loops, along the contiguous axis. Constants: LOOP, PREFETCH_BYTES.

#include "stencils/cpu/tiles.hpp"
#include "stencils/pointwise.hpp"

enum class Loop : u8 { flat, fused, blocked };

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

DEVICE void compute_row(const StencilArguments& arguments, const Grid& grid, Index offset,
                        Index count) {
  const Fields fields(arguments, offset);
  write_row(grid, fields.output, count, [&](auto access, Index place) {
    if (PREFETCH_BYTES > 0 && starts_line(access, place)) {
      const Index ahead = place + (PREFETCH_BYTES / sizeof(Real));
      prefetch(fields.input + ahead + leading_offset(grid));
      if constexpr (stencil == Stencil::diffusion) {
        prefetch(fields.coefficient + ahead);
      }
    }
    return evaluate_in_memory(grid, fields, place, access);
  });
}

STENCIL_KERNEL {
  const auto row_offset = [&](Index row, Index plane) {
    return (row * grid.stride(middle_axis)) + (plane * grid.stride(outer_axis));
  };
  if constexpr (Loop::LOOP == Loop::flat) {
    const Share share = thread_share(grid.flat_size(), greater(lanes, line_lanes));
    compute_row(arguments, grid, static_cast<Index>(share.begin),
                static_cast<Index>(share.end - share.begin));
  } else if constexpr (Loop::LOOP == Loop::fused) {
    const Index width = grid.size(inner_axis);
    const Share share = thread_share(grid.size(0) * grid.size(1) * grid.size(2), 1);
    const auto end = static_cast<Index>(share.end);
    for (auto point = static_cast<Index>(share.begin); point < end;) {
      const Index row = point / width;
      const Index count = lesser(end, (row + 1) * width) - point;
      compute_row(arguments, grid,
                  row_offset(row % grid.size(middle_axis), row / grid.size(middle_axis)) +
                      (point % width),
                  count);
      point += count;
    }
  } else {
    for_own_tiles<inner_axis, middle_axis>(arguments, grid, [&](const Tile& tile) {
      for (Index plane = 0; plane < tile.size[outer_axis]; ++plane) {
        for (Index row = 0; row < tile.size[middle_axis]; ++row) {
          compute_row(arguments, grid, tile.offset + row_offset(row, plane), tile.size[inner_axis]);
        }
      }
    });
  }
}
