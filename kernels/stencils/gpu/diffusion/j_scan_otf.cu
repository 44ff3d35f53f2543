// Each thread walks along j alone, with a window of the input in registers. Threads: bx by 1 by bz.

#include "stencils/gpu/diffusion/tile.hpp"

EAGER_STENCIL_KERNEL {
  const Tile tile(arguments);
  const int i = thread_index(0);
  const int k = thread_index(2);
  if (i >= tile.width() || k >= tile.depth()) {
    return;
  }
  // The columns i - 2 to i + 2, and the Laplacians of the middle three.
  using Row = Pack<Real, 5>;
  const auto load_row = [&](int j) {
    return Row{tile.input(i - 2, j, k), tile.input(i - 1, j, k), tile.input(i, j, k),
               tile.input(i + 1, j, k), tile.input(i + 2, j, k)};
  };
  Row here = load_row(-2);
  Row next = load_row(-1);
  Row laplacians{};
  Real flux_south = 0;
  tile.for_rows<-2>([&](int j) {
    const Row ahead = load_row(j + 2);
    Row next_laplacians{};
#pragma unroll
    for (int n = 1; n <= 3; ++n) {
      next_laplacians.lane[n] =
          laplace(next.lane[n], next.lane[n - 1], next.lane[n + 1], here.lane[n], ahead.lane[n]);
    }
    const auto flux_east = [&](int n) {
      return limited_flux(laplacians.lane[n], laplacians.lane[n + 1], here.lane[n],
                          here.lane[n + 1]);
    };
    const Real flux_north =
        limited_flux(laplacians.lane[2], next_laplacians.lane[2], here.lane[2], next.lane[2]);
    if (j >= 0) {
      tile.store(i, j, k,
                 diffused(here.lane[2], tile.coefficient(i, j, k), flux_east(2) - flux_east(1),
                          flux_north - flux_south));
    }
    here = next;
    next = ahead;
    laplacians = next_laplacians;
    flux_south = flux_north;
  });
}
