// Each column is finished before the next. With vectors of columns this is k-innermost-vec.

#include "stencils/cpu/advection/columns.hpp"

STENCIL_KERNEL {
  for_own_rows(arguments, grid, [&](const Column& first, Index width) {
    for_row_in_order(grid, width, [&](auto access, Index i) {
      solve_alone(arguments, first.moved(i * access.stride), grid.size(2), access);
    });
  });
}
