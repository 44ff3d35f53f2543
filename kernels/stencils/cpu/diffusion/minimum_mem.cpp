// One pass over a tile, with one row of Laplacians and one of j-fluxes. The i-flux from the west
// is shifted in from the vector before.

#include "stencils/cpu/diffusion/plane.hpp"

STENCIL_KERNEL {
  const Buffers buffers(arguments, arguments.tile[0]);
  Real* laplacians = buffers.row(0);
  Real* fluxes_j = buffers.row(1);
  const Access<Real> single{grid.stride(0)};

  for_own_tile_levels(arguments, grid, [&](const Fields& fields, const Tile& tile) {
    const Plane plane(grid, fields);
    const Index width = tile.size[0];
    // Replaces row j's Laplacian and the flux from the south by the next row's. Gives the gain.
    const auto advance = [&](auto access, Index i, Index j) {
      const auto buffer = access.buffer();
      const auto next = plane.laplacian(access, i, j + 1);
      const auto north = plane.flux<1>(access, i, j, buffer(laplacians + i), next);
      const auto south = buffer(fluxes_j + i);
      buffer.keep(laplacians + i, next);
      buffer.keep(fluxes_j + i, north);
      return north - south;
    };
    for (Index j = -2; j < 0; ++j) {
      for_row(grid, width, [&](auto access, Index i) { advance(access, i, j); });
    }
    for (Index j = 0; j < tile.size[1]; ++j) {
      laplacians[width] = plane.laplacian(single, width, j);
      Lanes before = in_every_lane(
          plane.flux<0>(single, -1, j, plane.laplacian(single, -1, j), laplacians[0]));
      plane.write(j, width, [&](auto access, Index i) {
        const auto buffer = access.buffer();
        const auto east =
            plane.flux<0>(access, i, j, buffer(laplacians + i), buffer(laplacians + i + 1));
        auto west = east;
        if constexpr (sizeof(east) == sizeof(Lanes)) {
          west = shifted<lanes - 1>(before, east);
          before = east;
        } else {
          west = last_lane(before);
          before = in_every_lane(east);
        }
        return plane.result(access, i, j, east - west, advance(access, i, j));
      });
      plane.touch_halo(tile, j);
    }
  });
}
