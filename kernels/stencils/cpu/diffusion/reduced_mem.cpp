// A buffer for the tile's Laplacians, and then one pass with a row for each flux.

#include "stencils/cpu/diffusion/plane.hpp"

STENCIL_KERNEL {
  const Buffers buffers(arguments, arguments.tile[0]);
  Real* flux_i = buffers.row(0);
  Real* flux_j = buffers.row(1);
  const auto laplacian = [&](Index j) { return buffers.row(j + 3); };

  for_own_tile_levels(arguments, grid, [&](const Fields& fields, const Tile& tile) {
    const Plane plane(grid, fields);
    const Index width = tile.size[0];
    for (Index j = -1; j <= tile.size[1]; ++j) {
      plane.keep_laplacians(laplacian(j), j, width);
    }
    plane.keep_fluxes<1>(flux_j, -1, width, laplacian(-1), laplacian(0));
    for (Index j = 0; j < tile.size[1]; ++j) {
      const Real* own = laplacian(j);
      const Real* next = laplacian(j + 1);
      plane.keep_fluxes<0>(flux_i, j, width, own, own + 1);
      plane.write(j, width, [&](auto access, Index i) {
        const Real south = flux_j[i];
        flux_j[i] = plane.flux<1>(access, i, j, own[i], next[i]);
        return plane.result(access, i, j, flux_i[i] - flux_i[i - 1], flux_j[i] - south);
      });
    }
  });
}
