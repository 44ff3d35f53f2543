#pragma once

// One thread solves one column.
// Constants: LEVELS; KEPT_LEVELS, the upper ones, whose coefficients need no global memory; and
// UNROLL, which is -1 to leave it to the compiler.

#include "stencils/advection.hpp"
#include "stencils/gpu/block.hpp"

constexpr Index levels = LEVELS;
constexpr Index kept_levels = KEPT_LEVELS;
constexpr Index spilled_levels = levels - kept_levels;

using Row = Eliminated<Real>;

/// The column of the calling thread, whose x runs along `axis`.
template <int axis = 0>
class Place {
public:
  MEMBER explicit Place(const StencilArguments& arguments)
      : arguments_(arguments), grid_(arguments),
        x_((block_index(arguments, 0) * block_size(axis)) + thread_index(0)),
        y_((block_index(arguments, 1) * block_size(1 - axis)) + thread_index(1)) {}

  [[nodiscard]] MEMBER bool is_inside() const {
    return x_ < grid_.size(axis) && y_ < grid_.size(1 - axis);
  }

  [[nodiscard]] MEMBER Column column(int component) const {
    return {arguments_, grid_, component,
            (x_ * grid_.stride(axis)) + (y_ * grid_.stride(1 - axis))};
  }

private:
  const StencilArguments& arguments_;
  Grid grid_;
  Index x_;
  Index y_;
};

/// A column's eliminated rows: `stride` apart at `kept`, and the lowest in global fields if need
/// be.
template <int stride>
struct Rows {
  Column column;
  Row* kept;

  MEMBER void put(Index k, Row row) const {
    if (kept_levels == 0 || k < spilled_levels) {
      *column.upper(k) = row.upper;
      *column.right(k) = row.right;
    } else {
      kept[(k - spilled_levels) * stride] = row;
    }
  }

  [[nodiscard]] MEMBER Row get(Index k) const {
    return kept_levels == 0 || k < spilled_levels ? Row{*column.upper(k), *column.right(k)}
                                                  : kept[(k - spilled_levels) * stride];
  }
};

DEVICE Row* shared_memory() {
  DYNAMIC_SHARED(shared);
  return reinterpret_cast<Row*>(shared);
}

/// Returns the thread's rows in shared memory, with the level slowest.
DEVICE Rows<THREADS> shared_rows(const Column& column) {
  const u32 thread = (threadIdx.y * blockDim.x) + threadIdx.x;
  return {column, shared_memory() + thread};
}

template <class Visit>
DEVICE void for_levels(Index count, Visit visit) {
#if UNROLL >= 0
  constexpr int unroll = UNROLL;
#pragma unroll unroll
#endif
  for (Index k = 0; k < count; ++k) {
    visit(k);
  }
}

/// Takes the columns up together, and down together.
template <int count, int stride>
DEVICE void solve(const Pack<Rows<stride>, count>& columns) {
  const auto for_columns = [&](auto visit) {
#pragma unroll
    for (int n = 0; n < count; ++n) {
      visit(n, columns.lane[n]);
    }
  };
  Sweep<Real> sweeps[count];
  for_columns([&](int n, const auto& rows) { sweeps[n] = {rows.column, Load{}}; });
  const auto step_up = [&](Index k, bool at_top) {
    for_columns([&](int n, const auto& rows) {
      rows.put(k, sweeps[n].step(rows.column.read(k, at_top ? k : k + 1, Load{}), at_top));
    });
  };
  for_levels(levels - 1, [&](Index k) { step_up(k, false); });
  step_up(levels - 1, true);

  Real solutions[count] = {};
  for_levels(levels, [&](Index from_top) {
    const Index k = levels - 1 - from_top;
    for_columns([&](int n, const auto& rows) {
      *rows.column.result(k) = substitute(rows.get(k), solutions[n]);
    });
  });
}

/// Solves the components one after another. `rows_of(column)` says where each keeps its rows.
template <class RowsOf>
DEVICE void solve_in_turn(const StencilArguments& arguments, RowsOf rows_of) {
  const Place<> place(arguments);
  if (place.is_inside()) {
#pragma unroll
    for (int component = 0; component < components; ++component) {
      const auto rows = rows_of(place.column(component));
      solve(Pack<decltype(rows_of(rows.column)), 1>{rows});
    }
  }
}
