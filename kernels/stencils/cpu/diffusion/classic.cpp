// Three passes over a tile, through buffers for the Laplacian and both fluxes. With explicit
// vectors this is classic-vec.

#include "stencils/cpu/diffusion/plane.hpp"

STENCIL_KERNEL {
  const Buffers buffers(arguments, arguments.tile[0]);
  const auto row_of = [&](Index buffer, Index j) {
    return buffers.row((buffer * (arguments.tile[1] + 2)) + j + 1);
  };
  const auto laplacian = [&](Index j) { return row_of(0, j); };
  const auto flux_i = [&](Index j) { return row_of(1, j); };
  const auto flux_j = [&](Index j) { return row_of(2, j); };

  for_own_tile_levels(arguments, grid, [&](const Fields& fields, const Tile& tile) {
    const Plane plane(grid, fields);
    const Index width = tile.size[0];
    const Index height = tile.size[1];
    for (Index j = -1; j <= height; ++j) {
      plane.keep_laplacians(laplacian(j), j, width);
    }
    for (Index j = -1; j < height; ++j) {
      if (j >= 0) {
        plane.keep_fluxes<0>(flux_i(j), j, width, laplacian(j), laplacian(j) + 1);
      }
      plane.keep_fluxes<1>(flux_j(j), j, width, laplacian(j), laplacian(j + 1));
    }
    for (Index j = 0; j < height; ++j) {
      const Real* east = flux_i(j);
      const Real* north = flux_j(j);
      const Real* south = flux_j(j - 1);
      plane.write(j, width, [&](auto access, Index i) {
        const auto buffer = access.buffer();
        return plane.result(access, i, j, buffer(east + i) - buffer(east + i - 1),
                            buffer(north + i) - buffer(south + i));
      });
    }
  });
}
