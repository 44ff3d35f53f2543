// One loop does all the work of two rows, so that loads from memory never pause and the rows share
// their Laplacians in registers. Rows are whole vectors, whose surplus lanes are dropped.
// Constant: PREFETCH_BYTES.

#include "stencils/cpu/diffusion/contiguous.hpp"
#include "stencils/cpu/tiles.hpp"
#include "stencils/pointwise.hpp"

static_assert(lane_axis == inner_axis, "vectors are contiguous");

constexpr int across = inner_axis == 2 ? middle_axis : cross_axis;

constexpr Index prefetch_lanes = PREFETCH_BYTES / sizeof(Real);
constexpr Access<Lanes> vector;

template <class Access>
DEVICE auto laplacian(Access load, const Real* point, Index pitch) {
  return laplace(load(point), load(point - 1), load(point + 1), load(point - pitch),
                 load(point + pitch));
}

/// What a strip carries from one row to the next.
struct Carried {
  /// The next row's Laplacians, and one more beyond its end.
  Real* laplacians;
  /// The fluxes into the next row.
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

/// Prefetches as much of later rows as the loop over `rows` rows reads.
template <Index rows>
class RowPrefetcher {
public:
  MEMBER RowPrefetcher(const Real* input, const Real* coefficient, Index pitch, Index width)
      : input_(input), coefficient_(coefficient), pitch_(pitch), width_(width),
        ahead_(are_rows_adjacent
                   ? prefetch_lanes
                   : (prefetch_lanes + (rows * width) - 1) / (rows * width) * rows * pitch) {}

  MEMBER void at(Index x) const {
    if constexpr (are_rows_adjacent) {
      fetch(rows * x, rows * lanes);
    } else {
      for (Index row = 0; row < rows && starts_line(vector, x); ++row) {
        fetch((row * pitch_) + x, lanes);
      }
    }
  }

  /// Fetches the gap after adjacent rows, as the hardware expects, or else the ends of each row.
  MEMBER void finish() const {
    if constexpr (are_rows_adjacent) {
      fetch(rows * width_, rows * lesser(pitch_ - width_, 2 * line_lanes));
    } else {
      for (Index row = 0; row < rows && prefetch_lanes > 0; ++row) {
        prefetch(input_ + ahead_ + (row * pitch_) - 1);
        prefetch(input_ + ahead_ + (row * pitch_) + width_ + 1);
      }
    }
  }

private:
  /// Otherwise all levels of a row lie between it and the next.
  static constexpr bool are_rows_adjacent = across == middle_axis;

  MEMBER void fetch(Index first, Index count) const {
    for (Index place = 0; prefetch_lanes > 0 && place < count; place += line_lanes) {
      prefetch(input_ + ahead_ + first + place);
      prefetch(coefficient_ + ahead_ + first + place);
    }
  }

  const Real* input_;
  const Real* coefficient_;
  Index pitch_;
  Index width_;
  Index ahead_;
};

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
  const RowPrefetcher<rows> prefetcher(third, coefficient, pitch, width);
  Lanes first_flux = flux_from_rim(input, pitch);
  Lanes second_flux = flux_from_rim(rows == 2 ? second : input, pitch);
  Lanes first_input = vector(input);
  Lanes second_input = vector(second);
  Lanes third_input = vector(third);
  // This row's Laplacians run a vector ahead, since the flux to the east needs the next one.
  Lanes second_laplacian = laplacian(vector, second, pitch);

  for (Index x = 0; x < width; x += lanes) {
    prefetcher.at(x);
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
  prefetcher.finish();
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

STENCIL_KERNEL {
  for_own_tiles<inner_axis, across>(arguments, grid, [&](const Tile& tile) {
    const Fields first(arguments, tile.offset);
    if constexpr (inner_axis == 2) {
      const ColumnStrip strip(arguments, grid, tile);
      strip.start(first.input);
      for (Index plane = 0; plane < tile.size[outer_axis]; ++plane) {
        strip.advance(first.moved(plane * grid.stride(outer_axis)));
      }
    } else {
      const Buffers buffers(arguments, arguments.tile[inner_axis]);
      for (Index k = 0; k < tile.size[2]; ++k) {
        compute_strip({buffers.row(0), buffers.row(1)}, first.moved(k * grid.stride(2)),
                      grid.stride(across), tile.size[inner_axis], tile.size[across]);
      }
    }
  });
}
