// Four passes over a warp's strip, in which data only moves to higher lanes. A lane that loads
// column i ends up with the Laplacian of i - 1 and the result of i - 2.

#include "stencils/gpu/diffusion/strip.hpp"

EAGER_STENCIL_KERNEL {
  const Tile tile(arguments);
  const Lane lane(tile);
  if (lane.k >= tile.depth()) {
    return;
  }
  const int own = thread_index(0) - 2;
  const auto input = [&](int back, int j) {
    const int i = back == 0 ? lane.i : greater(lesser(own - back, tile.width() + 1), -2);
    return tile.input(i, j <= 2 ? j : lesser(j, tile.height() + 1), lane.k);
  };
  // These arrays are indexed by j + 1.
  Real laplacian[block_j + 2];
  Real flux_i[block_j + 2];
  Real flux_j[block_j + 2];
#pragma unroll
  for (int j = -1; j <= block_j; ++j) {
    const Real centre = input(0, j);
    const Real partial =
        laplace_column(centre, input(0, j - 1), input(0, j + 1)) - from_west(centre);
    laplacian[j + 1] = from_west(partial) - centre;
  }
#pragma unroll
  for (int j = 0; j < block_j; ++j) {
    flux_i[j + 1] =
        limited_flux(from_west(laplacian[j + 1]), laplacian[j + 1], input(2, j), input(1, j));
  }
#pragma unroll
  for (int j = -1; j < block_j; ++j) {
    flux_j[j + 1] = limited_flux(laplacian[j + 1], laplacian[j + 2], input(1, j), input(1, j + 1));
  }
  const int i = own - 2;
#pragma unroll
  for (int j = 0; j < block_j; ++j) {
    const bool stores = i >= 0 && i < tile.width() && j < tile.height();
    const Real coefficient = stores ? tile.coefficient(i, j, lane.k) : 0;
    const Real result = diffused(input(2, j), coefficient, flux_i[j + 1] - from_west(flux_i[j + 1]),
                                 from_west(flux_j[j + 1] - flux_j[j]));
    if (stores) {
      tile.store(i, j, lane.k, result);
    }
  }
}
