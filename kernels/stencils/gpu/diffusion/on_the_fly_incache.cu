// The input alone is staged in shared memory, level by level. Threads: bx by (by + 6).

#include "stencils/gpu/diffusion/tile.hpp"

STENCIL_KERNEL {
  DYNAMIC_SHARED(shared);
  auto& input = *reinterpret_cast<Plane<2>*>(shared);
  const Tile tile(arguments);

  // The last two rows of threads fetch the rims at the sides, two columns each.
  const int row = thread_index(1);
  const bool sideways = row >= block_j + 4;
  const int rim_column = (row == block_j + 4 ? -2 : tile.width()) + (thread_index(0) % 2);
  const int i = sideways ? rim_column : thread_index(0);
  const int j = (sideways ? thread_index(0) / 2 : row) - 2;
  const bool fetches = j < tile.height() + 2 && (sideways || i < tile.width());
  const bool computes = fetches && !sideways && j >= 0 && j < tile.height();

  for (int k = 0; k < tile.depth(); ++k) {
    if (k > 0) {
      __syncthreads();
    }
    if (fetches) {
      input(i, j) = tile.input(i, j, k);
    }
    __syncthreads();
    if (computes) {
      tile.store(i, j, k, evaluate(input.around(i, j), [&] { return tile.coefficient(i, j, k); }));
    }
  }
}
