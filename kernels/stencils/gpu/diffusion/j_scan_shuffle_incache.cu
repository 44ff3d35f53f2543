// A warp stages its strip in shared memory and walks along j. Inputs come from there, and
// Laplacians and fluxes by shuffles.

#include "stencils/gpu/diffusion/strip.hpp"

EAGER_STENCIL_KERNEL {
  DYNAMIC_SHARED(shared);
  const Tile tile(arguments);
  const Lane lane(tile);
  if (lane.k >= tile.depth()) {
    return;
  }
  auto& input = reinterpret_cast<Plane<2>*>(shared)[lane.k];
  const int own = thread_index(0) - 2;
  tile.for_rows<-2, 2>([&](int j) { input(own, j) = tile.input(lane.i, j, lane.k); });
  wait_for_warp();

  // The outermost lanes have no Laplacian of their own.
  const int i = greater(lesser(own, block_i), -1);
  Real laplacian = 0;
  Real flux_south = 0;
  tile.for_rows<-2>([&](int j) {
    const Real centre = input(i, j);
    const Real next_laplacian = laplace_at<0, 1>(input.around(i, j));
    const Real flux_north = limited_flux(laplacian, next_laplacian, centre, input(i, j + 1));
    if (j >= 0) {
      const Real coefficient = tile.coefficient(lane.i, j, lane.k);
      const Real flux_east = limited_flux(laplacian, from_east(laplacian), centre, input(i + 1, j));
      const Real result =
          diffused(centre, coefficient, flux_east - from_west(flux_east), flux_north - flux_south);
      if (lane.in_strip) {
        tile.store(i, j, lane.k, result);
      }
    }
    laplacian = next_laplacian;
    flux_south = flux_north;
  });
}
