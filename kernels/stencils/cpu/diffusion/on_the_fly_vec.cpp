// The whole expression on vectors along i, tile by tile.

#include "stencils/cpu/diffusion/plane.hpp"

STENCIL_KERNEL {
  for_own_tile_levels(arguments, grid, [&](const Fields& fields, const Tile& tile) {
    const Plane plane(grid, fields);
    for (Index j = 0; j < tile.size[1]; ++j) {
      plane.write(j, tile.size[0], [&](auto access, Index i) {
        return evaluate_in_memory(grid, fields, grid.offset(i, j, 0), access);
      });
      plane.touch_halo(tile, j);
    }
  });
}
