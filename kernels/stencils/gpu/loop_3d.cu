// The interior points, with the grid's x along the contiguous axis.

#include "stencils/gpu/loops.hpp"

template <int axis, class Visit>
DEVICE void for_offsets(const StencilArguments& arguments, const Grid& grid, int dimension,
                        Visit visit) {
  for_spaced_points<axis>(block_index(arguments, dimension), thread_along(axis), grid.size(axis),
                          [&](Index place) { visit(place * grid.stride(axis)); });
}

STENCIL_KERNEL {
  const Grid grid(arguments);
  for_offsets<outer_axis>(arguments, grid, 2, [&](Index plane) {
    for_offsets<middle_axis>(arguments, grid, 1, [&](Index row) {
      for_offsets<inner_axis>(arguments, grid, 0, [&](Index place) {
        compute_point(arguments, grid, plane + row + place);
      });
    });
  });
}
