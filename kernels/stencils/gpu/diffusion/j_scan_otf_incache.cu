// The block's input is staged in shared memory, and each thread then walks along j alone.
// Threads: (bx + 4) by 1 by bz.

#include "stencils/gpu/diffusion/tile.hpp"

STENCIL_KERNEL {
  DYNAMIC_SHARED(shared);
  const Tile tile(arguments);
  const int k = block_k == 1 ? 0 : thread_index(2);
  auto& input = reinterpret_cast<Plane<2>*>(shared)[k];

  // The four threads of the rim come last, so that the others fill whole warps.
  const int i = thread_index(0) < block_i + 2 ? thread_index(0) : thread_index(0) - (block_i + 4);
  if (i < tile.width() + 2 && k < tile.depth()) {
    tile.for_rows<-2, 2>([&](int j) { input(i, j) = tile.input(i, j, k); });
  }
  __syncthreads();
  if (i < 0 || i >= tile.width() || k >= tile.depth()) {
    return;
  }
  Real laplacian = 0;
  Real flux_south = 0;
  tile.for_rows<-2>([&](int j) {
    const auto at = input.around(i, j);
    const Real centre = input(i, j);
    const Real next_laplacian = laplace_at<0, 1>(at);
    const Real flux_north = limited_flux(laplacian, next_laplacian, centre, input(i, j + 1));
    if (j >= 0) {
      const Real flux_east = limited_flux(laplacian, laplace_at<1, 0>(at), centre, input(i + 1, j));
      const Real flux_west =
          limited_flux(laplace_at<-1, 0>(at), laplacian, input(i - 1, j), centre);
      tile.store(i, j, k,
                 diffused(centre, tile.coefficient(i, j, k), flux_east - flux_west,
                          flux_north - flux_south));
    }
    laplacian = next_laplacian;
    flux_south = flux_north;
  });
}
