// Coefficients in shared memory leave room for only a few hundred threads on a multiprocessor.
// These fill the memory bus by loading UNROLL levels at once, a batch ahead of their use.

#include "stencils/gpu/advection/columns.hpp"

constexpr int batch_levels = UNROLL;
constexpr Index top = levels - 1;
using Batch = Pack<Level<Real>, batch_levels>;

DEVICE Batch load_batch(const Column& column, Index first) {
  Batch batch;
#pragma unroll
  for (int n = 0; n < batch_levels; ++n) {
    const Index k = levels % batch_levels == 0 ? first + n : lesser(first + n, top);
    const bool may_be_top = levels % batch_levels != 0 || n == batch_levels - 1;
    batch.lane[n] = column.read(k, may_be_top ? lesser(k + 1, top) : k + 1, Load{});
  }
  return batch;
}

DEVICE void solve_column(const Column& column) {
  const auto rows = shared_rows(column);
  Batch next = load_batch(column, 0);
  Sweep<Real> sweep(column, Load{});
#pragma unroll 1
  for (Index first = 0; first < levels; first += batch_levels) {
    const Batch batch = next;
    if (first + batch_levels < levels) {
      next = load_batch(column, first + batch_levels);
    }
#pragma unroll
    for (int n = 0; n < batch_levels; ++n) {
      if (const Index k = first + n; levels % batch_levels == 0 || k < levels) {
        rows.put(k, sweep.step(batch.lane[n], k == top));
      }
    }
  }

  Real solution = 0;
#pragma unroll 1
  for (Index first = top; first >= 0; first -= batch_levels) {
    Row batch[batch_levels];
#pragma unroll
    for (int n = 0; n < batch_levels; ++n) {
      batch[n] = rows.get(greater<Index>(first - n, 0));
    }
#pragma unroll
    for (int n = 0; n < batch_levels; ++n) {
      if (levels % batch_levels == 0 || first >= n) {
        *column.result(first - n) = substitute(batch[n], solution);
      }
    }
  }
}

EAGER_STENCIL_KERNEL {
  const Place<row_axis> place(arguments);
  if (place.is_inside()) {
#pragma unroll
    for (int component = 0; component < components; ++component) {
      solve_column(place.column(component));
    }
  }
}
