// The loops run j, k, i, and nothing is carried in registers: the coefficients go to whole fields,
// and the running solution to one plane of a third. With explicit vectors this is k-middle-vec.

#include "stencils/cpu/advection/columns.hpp"

template <bool at_foot, bool at_top>
DEVICE void eliminate_level(const Grid& grid, const Column& first, Index width, Index k) {
  for_row(grid, width, [&](auto access, Index i) {
    using V = typename decltype(access)::Value;
    const Column column = first.moved(i * access.stride);
    Sweep<V> sweep =
        at_foot ? Sweep<V>(column, access)
                : Sweep<V>(column, k, {access(column.upper(k - 1)), access(column.right(k - 1))},
                           access);
    const Eliminated<V> row = sweep.step(column.read(k, at_top ? k : k + 1, access), at_top);
    access.keep(column.upper(k), row.upper);
    access.keep(column.right(k), row.right);
  });
}

STENCIL_KERNEL {
  const Index top = grid.size(2) - 1;
  for_own_rows(arguments, grid, [&](const Column& first, Index width) {
    if (top == 0) {
      eliminate_level<true, true>(grid, first, width, 0);
    } else {
      eliminate_level<true, false>(grid, first, width, 0);
      for (Index k = 1; k < top; ++k) {
        eliminate_level<false, false>(grid, first, width, k);
      }
      eliminate_level<false, true>(grid, first, width, top);
    }

    Real* solutions = static_cast<Real*>(arguments.solution) + first.foot();
    for_row(grid, width, [&](auto access, Index i) {
      access.keep(solutions + (i * access.stride), typename decltype(access)::Value{});
    });
    for (Index k = top; k >= 0; --k) {
      write_row(grid, first.result(k), width, [&](auto access, Index i) {
        using V = typename decltype(access)::Value;
        const Index place = i * access.stride;
        V solution = access(solutions + place);
        const V result = substitute<V>(
            {access(first.upper(k) + place), access(first.right(k) + place)}, solution);
        access.keep(solutions + place, solution);
        return result;
      });
    }
  });
}
