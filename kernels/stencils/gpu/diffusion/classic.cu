// Three stages with their results in shared memory, level by level. Threads: bx by (by + 4).

#include "stencils/gpu/diffusion/tile.hpp"

STENCIL_KERNEL {
  DYNAMIC_SHARED(shared);
  auto& [laplacian, flux_i, flux_j] = reinterpret_cast<Pack<Plane<1>, 3>*>(shared)->lane;
  const Tile tile(arguments);

  // The last two rows of threads are turned sideways, to serve the rim's columns.
  const int row = thread_index(1);
  const bool sideways = row >= block_j + 2;
  const int rim_column = row == block_j + 2 ? -1 : tile.width();
  const int i = sideways ? rim_column : thread_index(0);
  const int j = (sideways ? thread_index(0) : row) - 1;
  const bool in_rim = j <= tile.height() && (sideways || i < tile.width());
  const bool has_flux = in_rim && i < tile.width() && j < tile.height();

  for (int k = 0; k < tile.depth(); ++k) {
    if (in_rim) {
      laplacian(i, j) = laplace_at(tile.input_around(i, j, k));
    }
    __syncthreads();
    if (has_flux && j >= 0) {
      flux_i(i, j) = limited_flux(laplacian(i, j), laplacian(i + 1, j), tile.input(i, j, k),
                                  tile.input(i + 1, j, k));
    }
    if (has_flux && i >= 0) {
      flux_j(i, j) = limited_flux(laplacian(i, j), laplacian(i, j + 1), tile.input(i, j, k),
                                  tile.input(i, j + 1, k));
    }
    __syncthreads();
    if (has_flux && i >= 0 && j >= 0) {
      tile.store(i, j, k,
                 diffused(tile.input(i, j, k), tile.coefficient(i, j, k),
                          flux_i(i, j) - flux_i(i - 1, j), flux_j(i, j) - flux_j(i, j - 1)));
    }
  }
}
