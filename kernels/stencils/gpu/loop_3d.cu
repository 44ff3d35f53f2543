// The interior points, with the grid's x along the contiguous axis.

#include "stencils/gpu/loops.hpp"

STENCIL_KERNEL {
  const Grid grid(arguments);
  constexpr int columns = turns_along(inner_axis);
  constexpr int rows = turns_along(middle_axis);
  for_turns<i64{columns} * rows * turns_along(outer_axis)>([&](auto turn) {
    // There is one test for all axes, since each branch would delay the loads.
    Index offset = 0;
    bool inside = true;
    const auto go_along = [&](int axis, int dimension, int own_turn) {
      const Place place(axis, block_index(arguments, dimension), own_turn, thread_along(axis),
                        grid.size(axis));
      offset += place.index * grid.stride(axis);
      inside &= place.is_inside;
    };
    go_along(inner_axis, 0, static_cast<int>(turn % columns));
    go_along(middle_axis, 1, static_cast<int>(turn / columns % rows));
    go_along(outer_axis, 2, static_cast<int>(turn / columns / rows));
    if (inside) {
      compute_point(arguments, grid, offset);
    }
  });
}
