// Each thread slides a window of five rows along its piece of the flat range, halo included.
// Every neighbour along i comes from a lane shift.

#include "stencils/cpu/diffusion/plane.hpp"

/// Three vectors of one row.
struct Window {
  Lanes before;
  Lanes own;
  Lanes after;

  [[nodiscard]] MEMBER Lanes laplacian(Lanes south, Lanes north) const {
    return laplace(own, shifted<lanes - 1>(before, own), shifted<1>(own, after), south, north);
  }

  MEMBER void slide_to(Lanes next) { *this = {own, after, next}; }
};

/// Gives how many of the `count` points along i it did: the window stops two past the last.
DEVICE Index roll(const Grid& grid, const Plane& plane, Index count) {
  if (count + 2 < 3 * lanes) {
    return 0;
  }
  const auto access = access_to<Lanes>(grid);
  const auto single = access_to<Real>(grid);
  const auto row = [&](Index i, Index j) { return plane.input(access, i, j); };
  const auto start = [&](Index j) {
    return Window{{}, in_every_lane(plane.input(single, -1, j)), row(0, j)};
  };
  Window south = start(-1);
  Window north = start(1);
  // This one runs a vector ahead, since the flux to the east needs the next Laplacian.
  Window centre{{}, row(0, 0), row(lanes, 0)};
  Lanes laplacian = plane.laplacian(access, 0, 0);
  Lanes flux_before = in_every_lane(
      plane.flux<0>(single, -1, 0, plane.laplacian(single, -1, 0), plane.laplacian(single, 0, 0)));
  Index i = 0;
  for (; i + (3 * lanes) <= count + 2; i += lanes) {
    south.slide_to(row(i + lanes, -1));
    north.slide_to(row(i + lanes, 1));
    centre.slide_to(row(i + (2 * lanes), 0));
    const Lanes own = centre.before;
    const Lanes next_laplacian = centre.laplacian(south.after, north.after);
    const Lanes east = limited_flux(laplacian, shifted<1>(laplacian, next_laplacian), own,
                                    shifted<1>(own, centre.own));
    const Lanes gain_j = limited_flux(laplacian, north.laplacian(own, row(i, 2)), own, north.own) -
                         limited_flux(south.laplacian(row(i, -2), own), laplacian, south.own, own);
    access.store(plane.output(i, 0),
                 plane.result(access, i, 0, east - shifted<lanes - 1>(flux_before, east), gain_j));
    laplacian = next_laplacian;
    flux_before = east;
  }
  return i;
}

DEVICE void compute_piece(const StencilArguments& arguments, const Grid& grid, Index offset,
                          Index count) {
  const Fields fields(arguments, offset);
  for (Index i = roll(grid, Plane(grid, fields), count); i < count; ++i) {
    const Index place = i * grid.stride(0);
    fields.output[place] = evaluate_in_memory(grid, fields, place, Access<Real>{});
  }
}

STENCIL_KERNEL {
  // Where i is not contiguous, the flat range is several interleaved ones along i.
  const Index step = grid.stride(0);
  // Threads get whole blocks' worth of the range, in whole lines; or of the interleaved ranges.
  const Index block = arguments.tile[0] * arguments.tile[1] * arguments.tile[2];
  constexpr Index unit = greater(lanes, line_lanes);
  const Share share = step == 1 ? thread_share(grid.flat_size(), (block + unit - 1) / unit * unit)
                                : thread_share(lesser(step, grid.flat_size()), block);
  const auto begin = static_cast<Index>(share.begin);
  const auto end = static_cast<Index>(share.end);
  for (Index first = begin; first < (step == 1 ? begin + 1 : end); ++first) {
    compute_piece(arguments, grid, first,
                  step == 1 ? end - begin : (grid.flat_size() - first + step - 1) / step);
  }
}
