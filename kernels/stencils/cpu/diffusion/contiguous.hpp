#pragma once

// Diffusion where k is contiguous, so that vectors run along k and all neighbours lie in other
// columns. A strip of columns moves from plane to plane, and keeps its Laplacians and fluxes in
// buffers so that each is computed once. Constant: PREFETCH_BYTES.

#include "stencils/cpu/tiles.hpp"
#include "stencils/pointwise.hpp"

class ColumnStrip {
public:
  MEMBER ColumnStrip(const StencilArguments& arguments, const Grid& grid, const Tile& tile)
      : buffers_(arguments, arguments.tile[inner_axis]), pitch_(grid.stride(middle_axis)),
        plane_(grid.stride(outer_axis)), levels_(tile.size[inner_axis]),
        columns_(tile.size[middle_axis]),
        columns_ahead_(
            lesser<Index>((PREFETCH_BYTES / real_bytes + pitch_ - 1) / pitch_, columns_ + 2)) {}

  /// Fills the buffers for the first plane.
  MEMBER void start(const Real* input) const {
    for (Index column = -1; column <= columns_; ++column) {
      const Real* own = input + (column * pitch_);
      for (Index k = 0; k < levels_; k += lanes) {
        const Lanes laplacian = laplacian_at(own + k);
        vector.keep(laplacians(column) + k, laplacian);
        if (column >= 0 && column < columns_) {
          vector.keep(fluxes(column) + k, limited_flux(laplacian_at(own + k - plane_), laplacian,
                                                       vector(own + k - plane_), vector(own + k)));
        }
      }
    }
  }

  /// Computes a plane, and leaves the buffers ready for the next.
  __attribute__((noinline, flatten)) void advance(const Fields first) const {
    // The compiler must assume that a store can change `this`, but not a copy of it.
    const ColumnStrip strip = *this;
    for (Index k = 0; k < levels_; k += lanes) {
      vector.keep(side_fluxes() + k,
                  limited_flux(vector(laplacians(-1) + k), vector(laplacians(0) + k),
                               vector(first.input - pitch_ + k), vector(first.input + k)));
    }
    strip.advance_rim(first, -1, -2);
    for (Index column = 0; column < strip.columns_; ++column) {
      strip.compute_column(first, column);
    }
    strip.advance_rim(first, columns_, columns_ + 1);
  }

private:
  static constexpr Access<Lanes> vector{};

  /// Returns the fluxes from the column before.
  [[nodiscard]] MEMBER Real* side_fluxes() const { return buffers_.row(0); }
  [[nodiscard]] MEMBER Real* laplacians(Index column) const {
    return buffers_.row((2 * column) + 3);
  }
  /// Returns the fluxes from the plane before.
  [[nodiscard]] MEMBER Real* fluxes(Index column) const { return buffers_.row((2 * column) + 4); }

  [[nodiscard]] MEMBER Lanes laplacian_at(const Real* point) const {
    return laplace(vector(point), vector(point - pitch_), vector(point + pitch_),
                   vector(point - plane_), vector(point + plane_));
  }

  /// Returns the column to prefetch. After the strip's last, that is the first of the next plane.
  [[nodiscard]] MEMBER Fields ahead_of(const Fields& first, Index column) const {
    const Index ahead = column + columns_ahead_;
    return first.moved(ahead <= columns_ ? ahead * pitch_
                                         : plane_ + ((ahead - columns_ - 2) * pitch_));
  }

  MEMBER void prefetch_at(const Fields& ahead, Index k) const {
    if (PREFETCH_BYTES > 0 && starts_line(vector, k)) {
      prefetch(ahead.input + (2 * plane_) + k);
      prefetch(ahead.coefficient + k);
    }
  }

  /// A column beside the strip has only Laplacians. The next plane's will need column `beyond`.
  MEMBER void advance_rim(const Fields& first, Index column, Index beyond) const {
    const Fields ahead = ahead_of(first, column);
    for (Index k = 0; k < levels_; k += lanes) {
      prefetch_at(ahead, k);
      if (PREFETCH_BYTES > 0) {
        prefetch(first.input + (beyond * pitch_) + (2 * plane_) + k);
      }
      vector.keep(laplacians(column) + k,
                  laplacian_at(first.input + (column * pitch_) + plane_ + k));
    }
  }

  MEMBER void compute_column(const Fields& first, Index column) const {
    const Fields fields = first.moved(column * pitch_);
    const Fields ahead = ahead_of(first, column);
    const Index whole = vector_part(levels_);
    if (streaming && whole < levels_) {
      // The tail's plain stores would otherwise hold up the streaming ones.
      __builtin_prefetch(ahead.output + levels_ - 1, 1);
    }
    for (Index k = 0; k < levels_; k += lanes) {
      prefetch_at(ahead, k);
      const Real* point = fields.input + k;
      const Lanes input = vector(point);
      const Lanes own = vector(laplacians(column) + k);
      const Lanes next = laplacian_at(point + plane_);
      const Lanes to_side =
          limited_flux(own, vector(laplacians(column + 1) + k), input, vector(point + pitch_));
      const Lanes to_next = limited_flux(own, next, input, vector(point + plane_));
      const Lanes result =
          diffused(input, vector(fields.coefficient + k), to_side - vector(side_fluxes() + k),
                   to_next - vector(fluxes(column) + k));
      vector.keep(side_fluxes() + k, to_side);
      vector.keep(fluxes(column) + k, to_next);
      vector.keep(laplacians(column) + k, next);
      store_at(fields.output, k, whole, levels_, result);
    }
  }

  Buffers buffers_;
  Index pitch_;
  Index plane_;
  Index levels_;
  Index columns_;
  Index columns_ahead_;
};
