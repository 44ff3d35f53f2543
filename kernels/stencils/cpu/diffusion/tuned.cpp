// One loop does all the work of two rows, so that loads from memory never pause and the rows share
// their Laplacians in registers. Rows are whole vectors, whose surplus lanes are dropped.
// Constant: PREFETCH_BYTES.

#include "stencils/cpu/tiles.hpp"
#include "stencils/pointwise.hpp"

static_assert(lane_axis == inner_axis, "vectors are contiguous");

/// Where k is contiguous, vectors run along it, and all neighbours lie in other rows.
constexpr bool has_sideways_neighbours = inner_axis != 2;
constexpr int across = has_sideways_neighbours ? cross_axis : middle_axis;
constexpr int last_axis = 3 - inner_axis - across;

constexpr Index prefetch_lanes = PREFETCH_BYTES / sizeof(Real);
constexpr Access<Lanes> vector;

/// Calls `visit(place, store)` for each vector of a row, with what stores it.
template <class Visit>
DEVICE void for_vectors(Index width, Visit visit) {
  const Index whole = vector_part(width);
  for (Index place = 0; place < whole; place += lanes) {
    visit(place, [](Real* to, const Lanes& value) { vector.store(to, value); });
  }
  for (Index place = whole; place < width; place += lanes) {
    visit(place, [&](Real* to, const Lanes& value) {
      vector.keep_first(lesser(lanes, width - place), to, value);
    });
  }
}

template <class Access>
DEVICE auto laplacian(Access load, const Real* point, Index pitch) {
  return laplace(load(point), load(point - 1), load(point + 1), load(point - pitch),
                 load(point + pitch));
}

/// What a strip carries from one row to the next.
struct Carried {
  /// The next row's, and one more beyond its end.
  Real* laplacians;
  /// Into the next row.
  Real* fluxes;
};

DEVICE void start_strip(const Carried& carried, const Real* input, Index pitch, Index width) {
  for (Index x = 0; x < width; x += lanes) {
    const Lanes own = laplacian(vector, input + x, pitch);
    vector.keep(carried.laplacians + x, own);
    vector.keep(carried.fluxes + x, limited_flux(laplacian(vector, input - pitch + x, pitch), own,
                                                 vector(input - pitch + x), vector(input + x)));
  }
}

template <Index rows>
__attribute__((noinline, flatten)) static void
compute_rows(const Real* __restrict input, const Real* __restrict coefficient, Real* output,
             Real* __restrict laplacians, Real* __restrict fluxes, Index pitch, Index width) {
  constexpr Access<Real> single;
  const auto flux_from_rim = [&](const Real* point) {
    return in_every_lane(limited_flux(laplacian(single, point - 1, pitch),
                                      laplacian(single, point, pitch), point[-1], point[0]));
  };
  Lanes first_flux = flux_from_rim(input);
  Lanes second_flux = flux_from_rim(input + ((rows - 1) * pitch));
  laplacians[width] = laplacian(single, input + width, pitch);
  // The second row's Laplacians run a vector ahead, since the flux to the east needs the next one.
  Lanes ahead = laplacian(vector, input + pitch, pitch);

  // Prefetches run through the later rows in one line, gaps included, as the hardware expects.
  const Real* later_input = input + (2 * pitch) + prefetch_lanes;
  const Real* later_coefficient = coefficient + prefetch_lanes;
  const auto prefetch_at = [&](Index place) {
    if constexpr (prefetch_lanes > 0) {
      prefetch(later_input + place);
      prefetch(later_coefficient + place);
    }
  };
  for (Index row = 0; row < rows && vector_part(width) < width; ++row) {
    __builtin_prefetch(output + ((rows + row) * pitch) + width - 1, 1);
  }

  for_vectors(width, [&](Index x, auto store) {
    for (Index place = 0; place < rows * lanes; place += line_lanes) {
      prefetch_at((rows * x) + place);
    }
    Lanes flux_south = vector(fluxes + x);
    const auto result = [&](Index place, Lanes own, Lanes east, Lanes north, Lanes& flux_before) {
      const Lanes centre = vector(input + place);
      const Lanes flux_east = limited_flux(own, east, centre, vector(input + place + 1));
      const Lanes flux_north = limited_flux(own, north, centre, vector(input + place + pitch));
      const Lanes flux_west = shifted<lanes - 1>(std::exchange(flux_before, flux_east), flux_east);
      return diffused(centre, vector(coefficient + place), flux_east - flux_west,
                      flux_north - std::exchange(flux_south, flux_north));
    };
    const Lanes second = std::exchange(ahead, laplacian(vector, input + pitch + x + lanes, pitch));
    const Lanes lower =
        result(x, vector(laplacians + x), vector(laplacians + x + 1), second, first_flux);
    if constexpr (rows == 2) {
      const Lanes third = laplacian(vector, input + (2 * pitch) + x, pitch);
      store(output + pitch + x,
            result(x + pitch, second, shifted<1>(second, ahead), third, second_flux));
      vector.keep(laplacians + x, third);
      vector.keep(fluxes + x, flux_south);
    }
    store(output + x, lower);
  });
  for (Index place = rows * width; place < rows * lesser(pitch, width + (2 * line_lanes));
       place += line_lanes) {
    prefetch_at(place);
  }
}

DEVICE void compute_strip(const Carried& carried, const Fields& first, Index pitch, Index width,
                          Index height) {
  start_strip(carried, first.input, pitch, width);
  for (Index row = 0; row < height; row += 2) {
    const Fields fields = first.moved(row * pitch);
    (row + 1 < height ? compute_rows<2> : compute_rows<1>)(fields.input, fields.coefficient,
                                                           fields.output, carried.laplacians,
                                                           carried.fluxes, pitch, width);
  }
}

DEVICE void compute_columns(const Grid& grid, const Fields& first, Index width, Index height) {
  for (Index row = 0; row < height; ++row) {
    const Fields fields = first.moved(row * grid.stride(across));
    for_vectors(width, [&](Index x, auto store) {
      if (prefetch_lanes > 0 && starts_line(vector, x)) {
        prefetch(fields.input + (2 * grid.stride(last_axis)) + x + prefetch_lanes);
        prefetch(fields.coefficient + x + prefetch_lanes);
      }
      store(fields.output + x, evaluate_in_memory(grid, fields, x, vector));
    });
  }
}

STENCIL_KERNEL {
  const Buffers buffers(arguments, arguments.tile[inner_axis]);
  for_own_tiles<inner_axis, across>(arguments, grid, [&](const Tile& tile) {
    for (Index plane = 0; plane < tile.size[last_axis]; ++plane) {
      const Fields fields(arguments, tile.offset + (plane * grid.stride(last_axis)));
      if constexpr (has_sideways_neighbours) {
        compute_strip({buffers.row(0), buffers.row(1)}, fields, grid.stride(across),
                      tile.size[inner_axis], tile.size[across]);
      } else {
        compute_columns(grid, fields, tile.size[inner_axis], tile.size[across]);
      }
    }
  });
}
