// A tile's row of columns climbs together, as independent vectors.

#include "stencils/cpu/advection/columns.hpp"

DEVICE void solve_together(const Climb& climb, const Grid& grid, const Column& first) {
  const auto access = access_to<Lanes>(grid);
  const Index levels = grid.size(2);
  const auto column = [&](Index n) { return first.moved(n * lanes * access.stride); };
  for (Index n = 0; n < climb.vectors; ++n) {
    climb.sweeps[n] = {column(n), access};
    climb.solutions[n] = Lanes{};
  }
  for (Index k = 0; k < levels; ++k) {
    const bool at_top = k == levels - 1;
    for (Index n = 0; n < climb.vectors; ++n) {
      if (starts_line(access, n * lanes)) {
        prefetch_ahead(column(n), k, levels);
      }
      climb.level(k)[n] =
          climb.sweeps[n].step(column(n).read(k, at_top ? k : k + 1, access), at_top);
    }
  }
  for (Index k = levels - 1; k >= 0; --k) {
    for (Index n = 0; n < climb.vectors; ++n) {
      access.store(column(n).result(k), substitute(climb.level(k)[n], climb.solutions[n]));
    }
  }
}

STENCIL_KERNEL {
  const Climb climb(arguments, (arguments.tile[0] + lanes - 1) / lanes);
  for_own_rows(arguments, grid, [&](const Column& first, Index width) {
    if (width == climb.vectors * lanes) {
      solve_together(climb, grid, first);
    } else {
      for_row(grid, width, [&](auto access, Index i) {
        solve_alone(arguments, first.moved(i * access.stride), grid.size(2), access);
      });
    }
  });
}
