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

/// Stores the vector at `x` of a row, whose first `whole` points are whole vectors.
DEVICE void store_at(Real* row, Index x, Index whole, Index width, Lanes value) {
  if (__builtin_expect(static_cast<long>(x < whole), 1) != 0) {
    vector.store(row + x, value);
  } else {
    const Lanes copy = value;
    vector.keep_first(lesser(lanes, width - x), row + x, copy);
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

DEVICE Lanes flux_from_rim(const Real* point, Index pitch) {
  constexpr Access<Real> single;
  return in_every_lane(limited_flux(laplacian(single, point - 1, pitch),
                                    laplacian(single, point, pitch), point[-1], point[0]));
}

/// Prefetches run through later rows in one line, gaps included, as the hardware expects.
DEVICE void prefetch_lines(const Real* input, const Real* coefficient, Index begin, Index end) {
  for (Index place = begin; prefetch_lanes > 0 && place < end; place += line_lanes) {
    prefetch(input + place + prefetch_lanes);
    prefetch(coefficient + place + prefetch_lanes);
  }
}

/// The loop is bound by its loads and instructions, so it has no closures, which GCC would keep in
/// memory, and hands its inputs on in registers.
template <Index rows>
__attribute__((noinline)) static void compute_rows(const Real* input, const Real* coefficient,
                                                   Real* output, Real* laplacians, Real* fluxes,
                                                   Index pitch, Index width) {
  const Index whole = vector_part(width);
  for (Index row = 0; row < rows && whole < width; ++row) {
    __builtin_prefetch(output + ((rows + row) * pitch) + width - 1, 1);
  }
  laplacians[width] = laplacian(Access<Real>{}, input + width, pitch);
  const Real* second = input + pitch;
  const Real* third = second + pitch;
  Lanes first_flux = flux_from_rim(input, pitch);
  Lanes second_flux = flux_from_rim(rows == 2 ? second : input, pitch);
  Lanes first_input = vector(input);
  Lanes second_input = vector(second);
  Lanes third_input = vector(third);
  // This row's run a vector ahead, since the flux to the east needs the next one.
  Lanes second_laplacian = laplacian(vector, second, pitch);

  for (Index x = 0; x < width; x += lanes) {
    prefetch_lines(third + (rows * x), coefficient + (rows * x), 0, rows * lanes);
    const Lanes first_laplacian = vector(laplacians + x);
    const Lanes east = limited_flux(first_laplacian, vector(laplacians + x + 1), first_input,
                                    vector(input + x + 1));
    const Lanes north = limited_flux(first_laplacian, second_laplacian, first_input, second_input);
    const Lanes first_result =
        diffused(first_input, vector(coefficient + x), east - shifted<lanes - 1>(first_flux, east),
                 north - vector(fluxes + x));
    first_flux = east;

    first_input = vector(input + x + lanes);
    const Lanes second_ahead = vector(second + x + lanes);
    const Lanes third_ahead = vector(third + x + lanes);
    const Lanes laplacian_ahead = laplace(second_ahead, vector(second + x + lanes - 1),
                                          vector(second + x + lanes + 1), first_input, third_ahead);
    if constexpr (rows == 2) {
      const Lanes third_laplacian =
          laplace(third_input, vector(third + x - 1), vector(third + x + 1), second_input,
                  vector(third + pitch + x));
      const Lanes second_east =
          limited_flux(second_laplacian, shifted<1>(second_laplacian, laplacian_ahead),
                       second_input, vector(second + x + 1));
      const Lanes second_north =
          limited_flux(second_laplacian, third_laplacian, second_input, third_input);
      const Lanes second_result = diffused(
          second_input, vector(coefficient + pitch + x),
          second_east - shifted<lanes - 1>(second_flux, second_east), second_north - north);
      second_flux = second_east;
      vector.keep(laplacians + x, third_laplacian);
      vector.keep(fluxes + x, second_north);
      store_at(output + pitch, x, whole, width, second_result);
    }
    store_at(output, x, whole, width, first_result);
    second_input = second_ahead;
    third_input = third_ahead;
    second_laplacian = laplacian_ahead;
  }
  prefetch_lines(third, coefficient, rows * width, rows * lesser(pitch, width + (2 * line_lanes)));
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
    for (Index x = 0; x < width; x += lanes) {
      prefetch_lines(fields.input + (2 * grid.stride(last_axis)), fields.coefficient, x, x + lanes);
      store_at(fields.output, x, vector_part(width), width,
               evaluate_in_memory(grid, fields, x, vector));
    }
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
