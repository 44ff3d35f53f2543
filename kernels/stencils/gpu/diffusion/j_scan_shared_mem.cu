// The block walks along j together, over a few rolling rows in shared memory.
// Threads: (bx + 4) by 1 by bz.

#include "stencils/gpu/diffusion/tile.hpp"

constexpr int columns = block_i + 4;

struct Rows {
  Real input[3][columns];
  Real laplacian[2][columns];
  Real flux_i[columns];
};

DEVICE void wait_for_row() {
  if constexpr (warp_size % columns == 0 || THREADS <= warp_size) {
    wait_for_warp();
  } else {
    __syncthreads();
  }
}

STENCIL_KERNEL {
  DYNAMIC_SHARED(shared);
  const Tile tile(arguments);
  Rows& rows = reinterpret_cast<Rows*>(shared)[block_k == 1 ? 0 : thread_index(2)];
  const int x = thread_index(0);
  const bool stores = x >= 2 && x < tile.width() + 2 && thread_index(2) < tile.depth();
  const bool has_neighbours = x >= 1 && x < columns - 1;
  // Threads beyond the domain repeat its last point, since all must reach the barriers.
  const int i = lesser(x - 2, tile.width() + 1);
  const int k = lesser(thread_index(2), tile.depth() - 1);

  rows.input[0][x] = tile.input(i, -2, k);
  rows.input[1][x] = tile.input(i, -1, k);
  rows.laplacian[0][x] = 0;
  Real flux_south = 0;
  tile.for_rows<-2>([&](int j) {
    const Real* here = rows.input[(j + 2) % 3];
    const Real* next = rows.input[(j + 3) % 3];
    Real* ahead = rows.input[(j + 4) % 3];
    const Real* laplacian = rows.laplacian[(j + 2) % 2];
    Real* next_laplacian = rows.laplacian[(j + 3) % 2];
    const Real coefficient = j >= 0 && stores ? tile.coefficient(i, j, k) : 0;

    ahead[x] = tile.input(i, j + 2, k);
    wait_for_row();
    next_laplacian[x] =
        has_neighbours ? laplace(next[x], next[x - 1], next[x + 1], here[x], ahead[x]) : 0;
    wait_for_row();
    if (has_neighbours) {
      rows.flux_i[x] = limited_flux(laplacian[x], laplacian[x + 1], here[x], here[x + 1]);
    }
    wait_for_row();
    const Real flux_north = limited_flux(laplacian[x], next_laplacian[x], here[x], next[x]);
    if (j >= 0 && stores) {
      tile.store(i, j, k,
                 diffused(here[x], coefficient, rows.flux_i[x] - rows.flux_i[x - 1],
                          flux_north - flux_south));
    }
    flux_south = flux_north;
  });
}
