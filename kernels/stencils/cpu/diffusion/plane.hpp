#pragma once

#include "stencils/cpu/tiles.hpp"
#include "stencils/pointwise.hpp"

/// One level of a tile, with vectors along i. Places count from its corner.
class Plane {
public:
  MEMBER Plane(const Grid& grid, const Fields& fields) : grid_(grid), fields_(fields) {}

  template <class Access>
  [[nodiscard]] MEMBER auto input(Access access, Index i, Index j) const {
    return access(fields_.input + grid_.offset(i, j, 0));
  }

  template <class Access>
  [[nodiscard]] MEMBER auto laplacian(Access access, Index i, Index j) const {
    return laplace_at(around(grid_, fields_.input + grid_.offset(i, j, 0), access));
  }

  /// Returns the flux from (i, j) to the next point along the axis.
  template <int axis, class Access, class V>
  [[nodiscard]] MEMBER V flux(Access access, Index i, Index j, V own, V next) const {
    return limited_flux(own, next, input(access, i, j), input(access, i + 1 - axis, j + axis));
  }

  template <class Access, class V>
  [[nodiscard]] MEMBER V result(Access access, Index i, Index j, V gain_i, V gain_j) const {
    return diffused(input(access, i, j), access(fields_.coefficient + grid_.offset(i, j, 0)),
                    gain_i, gain_j);
  }

  /// Fills a buffer from i = -1 to `width`. The rim's columns are single numbers.
  MEMBER void keep_laplacians(Real* row, Index j, Index width) const {
    row[-1] = laplacian(Access<Real>{}, -1, j);
    for_row(grid_, width,
            [&](auto access, Index i) { access.buffer().keep(row + i, laplacian(access, i, j)); });
    row[width] = laplacian(Access<Real>{}, width, j);
  }

  /// Fills a buffer from i = -1 for the fluxes along i, else from 0, given the Laplacians at both
  /// their ends.
  template <int axis>
  MEMBER void keep_fluxes(Real* row, Index j, Index width, const Real* own,
                          const Real* next) const {
    const auto keep = [&](auto access, Index i) {
      const auto buffer = access.buffer();
      buffer.keep(row + i, flux<axis>(access, i, j, buffer(own + i), buffer(next + i)));
    };
    if constexpr (axis == 0) {
      keep(Access<Real>{}, -1);
    }
    for_row(grid_, width, keep);
  }

  template <class Compute>
  MEMBER void write(Index j, Index width, Compute compute) const {
    write_row(grid_, output(0, j), width, compute);
  }

  [[nodiscard]] MEMBER Real* output(Index i, Index j) const {
    return fields_.output + grid_.offset(i, j, 0);
  }

  /// Keeps the hardware's prefetch streams going across the gap between two rows.
  MEMBER void touch_halo(const Tile& tile, Index j) const {
    if (tile.ends_row) {
      __builtin_prefetch(fields_.coefficient + grid_.offset(tile.size[0], j, 0));
      if constexpr (!streaming) {
        __builtin_prefetch(output(tile.size[0], j), 1);
      }
    }
  }

private:
  Grid grid_;
  Fields fields_;
};
