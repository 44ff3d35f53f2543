// One loop over each row does all the work, so that loads from memory never pause: it computes the
// Laplacians two rows ahead into a ring of three, and the results from the two before. Rows are
// whole vectors, whose surplus lanes are dropped. Constant: PREFETCH_BYTES.

#include "stencils/cpu/tiles.hpp"
#include "stencils/pointwise.hpp"

static_assert(lane_axis == inner_axis, "vectors are contiguous");

/// Where k is contiguous, vectors run along it, and a row's neighbours are two other rows.
constexpr bool has_sideways_neighbours = inner_axis != 2;
constexpr Index prefetch_lanes = PREFETCH_BYTES / sizeof(Real);
constexpr Access<Lanes> vector;

/// Stores `compute(place)` for each vector of a row.
template <class Compute>
DEVICE void write_vectors(Real* row, Index width, Compute compute) {
  const Index whole = vector_part(width);
  if (whole < width) {
    __builtin_prefetch(row + width - 1, 1);
  }
  for (Index place = 0; place < whole; place += lanes) {
    vector.store(row + place, compute(place));
  }
  for (Index place = whole; place < width; place += lanes) {
    vector.keep_first(lesser(lanes, width - place), row + place, compute(place));
  }
}

DEVICE void prefetch_inputs(const Real* input, const Real* coefficient, Index place) {
  if (prefetch_lanes > 0 && starts_line(vector, place)) {
    prefetch(input + place + prefetch_lanes);
    prefetch(coefficient + place + prefetch_lanes);
  }
}

class Strip {
public:
  MEMBER Strip(const Buffers& buffers, const Fields& fields, Index pitch, Index width)
      : fields_(fields), pitch_(pitch), width_(width), own_(buffers.row(0)), next_(buffers.row(1)),
        ahead_(buffers.row(2)), fluxes_(buffers.row(3)) {
    const Real* input = fields.input;
    for (Index x = 0; x < width; x += lanes) {
      const Lanes own = laplacian(vector, input + x);
      vector.keep(own_ + x, own);
      vector.keep(next_ + x, laplacian(vector, input + pitch + x));
      vector.keep(fluxes_ + x, limited_flux(laplacian(vector, input - pitch + x), own,
                                            vector(input - pitch + x), vector(input + x)));
    }
    own_[width] = laplacian(Access<Real>{}, input + width);
  }

  /// The last row has no row two ahead, and makes the next one's Laplacians again instead.
  MEMBER void compute_row(Index row, bool is_last) {
    const Index pitch = pitch_;
    const Real* input = fields_.input + (row * pitch);
    const Real* coefficient = fields_.coefficient + (row * pitch);
    const Real* leading = input + (is_last ? pitch : 2 * pitch);
    const Real* own = own_;
    const Real* next = next_;
    Real* ahead = ahead_;
    Real* fluxes = fluxes_;
    Lanes before = in_every_lane(
        limited_flux(laplacian(Access<Real>{}, input - 1), own[0], input[-1], input[0]));
    next_[width_] = laplacian(Access<Real>{}, input + pitch + width_);
    write_vectors(fields_.output + (row * pitch), width_, [&](Index x) {
      prefetch_inputs(leading + pitch, coefficient, x);
      const Lanes centre = vector(input + x);
      const Lanes here = vector(own + x);
      const Lanes east = limited_flux(here, vector(own + x + 1), centre, vector(input + x + 1));
      const Lanes north = limited_flux(here, vector(next + x), centre, vector(input + pitch + x));
      const Lanes result =
          diffused(centre, vector(coefficient + x), east - shifted<lanes - 1>(before, east),
                   north - vector(fluxes + x));
      vector.keep(ahead + x, laplacian(vector, leading + x));
      vector.keep(fluxes + x, north);
      before = east;
      return result;
    });
    std::swap(own_, next_);
    std::swap(next_, ahead_);
  }

private:
  template <class Access>
  [[nodiscard]] MEMBER typename Access::Value laplacian(Access load, const Real* point) const {
    return laplace(load(point), load(point - 1), load(point + 1), load(point - pitch_),
                   load(point + pitch_));
  }

  Fields fields_;
  Index pitch_;
  Index width_;
  Real* own_;
  Real* next_;
  Real* ahead_;
  /// From the row before to this one.
  Real* fluxes_;
};

STENCIL_KERNEL {
  constexpr int across = has_sideways_neighbours ? cross_axis : middle_axis;
  constexpr int last_axis = 3 - inner_axis - across;
  const Buffers buffers(arguments, arguments.tile[inner_axis]);
  const Index pitch = grid.stride(across);
  for_own_tiles<inner_axis, across>(arguments, grid, [&](const Tile& tile) {
    for (Index plane = 0; plane < tile.size[last_axis]; ++plane) {
      const Fields fields(arguments, tile.offset + (plane * grid.stride(last_axis)));
      if constexpr (has_sideways_neighbours) {
        Strip strip(buffers, fields, pitch, tile.size[inner_axis]);
        for (Index row = 0; row < tile.size[across]; ++row) {
          strip.compute_row(row, row + 1 == tile.size[across]);
        }
      } else {
        for (Index row = 0; row < tile.size[across]; ++row) {
          write_vectors(fields.output + (row * pitch), tile.size[inner_axis], [&](Index x) {
            prefetch_inputs(fields.input + (2 * grid.stride(last_axis)), fields.coefficient,
                            (row * pitch) + x);
            return evaluate_in_memory(grid, fields, (row * pitch) + x, vector);
          });
        }
      }
    }
  });
}
