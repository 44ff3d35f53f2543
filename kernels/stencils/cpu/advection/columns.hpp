#pragma once

// Constant: PREFETCH_LEVELS.

#include "stencils/advection.hpp"
#include "stencils/cpu/tiles.hpp"

/// Calls `visit(column, width)` for each row of columns of the calling thread's tiles, and for
/// each component in turn.
template <class Visit>
DEVICE void for_own_rows(const StencilArguments& arguments, const Grid& grid, Visit visit) {
  constexpr int across = 1 - lane_axis;
  for_own_tiles<lane_axis, across>(arguments, grid, [&](const Tile& tile) {
    for (Index row = 0; row < tile.size[across]; ++row) {
      for (int component = 0; component < components; ++component) {
        visit(Column(arguments, grid, component, tile.offset + (row * grid.stride(across))),
              tile.size[lane_axis]);
      }
    }
  });
}

/// Prefetches all that Column::read takes from the level.
DEVICE void prefetch_level(const Column& column, Index k) {
  prefetch(column.wcon(k));
  if constexpr (components > 1 || inner_axis != 0) {
    prefetch(column.shifted_wcon(k));
  }
  prefetch(column.stage(k));
  prefetch(column.position(k));
  prefetch(column.tendency(k));
  prefetch(column.result(k));
}

DEVICE void prefetch_ahead(const Column& column, Index k, Index levels) {
  if (PREFETCH_LEVELS > 0 && k + PREFETCH_LEVELS < levels) {
    prefetch_level(column, k + PREFETCH_LEVELS);
  }
}

/// Returns the thread's scratch memory as an array.
template <class T>
DEVICE T* own_array(const StencilArguments& arguments) {
  return reinterpret_cast<T*>(Buffers(arguments, 0).row(0));
}

/// Solves a column, or a vector of them, up and down.
template <class Access>
DEVICE void solve_alone(const StencilArguments& arguments, const Column& column, Index levels,
                        Access access) {
  using V = typename Access::Value;
  auto* rows = own_array<Eliminated<V>>(arguments);
  Sweep<V> sweep(column, access);
  for (Index k = 0; k < levels - 1; ++k) {
    prefetch_ahead(column, k, levels);
    rows[k] = sweep.step(column.read(k, k + 1, access), false);
  }
  rows[levels - 1] = sweep.step(column.read(levels - 1, levels - 1, access), true);
  V solution{};
  for (Index k = levels - 1; k >= 0; --k) {
    access.keep(column.result(k), substitute(rows[k], solution));
  }
}

/// The buffers of a row of vectors that climb together.
struct Climb {
  Sweep<Lanes>* sweeps;
  Lanes* solutions;
  Eliminated<Lanes>* rows;
  Index vectors;

  MEMBER Climb(const StencilArguments& arguments, Index most_vectors)
      : sweeps(own_array<Sweep<Lanes>>(arguments)),
        solutions(reinterpret_cast<Lanes*>(sweeps + most_vectors)),
        rows(reinterpret_cast<Eliminated<Lanes>*>(solutions + (2 * most_vectors))),
        vectors(most_vectors) {}

  [[nodiscard]] MEMBER Eliminated<Lanes>* level(Index k) const { return rows + (k * vectors); }
};
