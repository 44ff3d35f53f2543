// One flat range from the first interior point to the last, along one dimension of the grid.

#include "stencils/gpu/loops.hpp"

constexpr int dimension = (block_j > 1 ? 1 : 0) + (block_k > 1 ? 2 : 0);

STENCIL_KERNEL {
  const Grid grid(arguments);
  for_turns<turns_along(dimension)>([&](auto turn) {
    const Place place(dimension, block_index(arguments, dimension), static_cast<int>(turn),
                      thread_index(dimension), grid.flat_size());
    if (place.is_inside) {
      compute_point(arguments, grid, place.index);
    }
  });
}
