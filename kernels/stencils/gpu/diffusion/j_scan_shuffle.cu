// A warp walks along j. Each lane loads one input a row, and all else comes by shuffles.

#include "stencils/gpu/diffusion/strip.hpp"

EAGER_STENCIL_KERNEL {
  const Tile tile(arguments);
  const Lane lane(tile);
  if (lane.k >= tile.depth()) {
    return;
  }
  Real here = tile.input(lane.i, -2, lane.k);
  Real next = tile.input(lane.i, -1, lane.k);
  Real east = 0;
  Real laplacian = 0;
  Real flux_south = 0;
  tile.for_rows<-2>([&](int j) {
    const Real ahead = tile.input(lane.i, j + 2, lane.k);
    const Real next_east = from_east(next);
    const Real next_laplacian = laplace(next, from_west(next), next_east, here, ahead);
    const Real flux_north = limited_flux(laplacian, next_laplacian, here, next);
    if (j >= 0) {
      const Real coefficient = tile.coefficient(lane.i, j, lane.k);
      const Real flux_east = limited_flux(laplacian, from_east(laplacian), here, east);
      const Real result =
          diffused(here, coefficient, flux_east - from_west(flux_east), flux_north - flux_south);
      if (lane.in_strip) {
        tile.store(lane.i, j, lane.k, result);
      }
    }
    here = next;
    next = ahead;
    east = next_east;
    laplacian = next_laplacian;
    flux_south = flux_north;
  });
}
