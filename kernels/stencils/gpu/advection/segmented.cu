// Shared memory holds the coefficients of too few long columns to keep a multiprocessor busy with a
// thread each. So a column is cut into segments of SEGMENT_LEVELS, a thread each, which are
// eliminated at once with the solution below them left open. A small system for the segments' ends
// then joins them, with no approximation.

#include "stencils/gpu/advection/columns.hpp"

constexpr int batch_levels = UNROLL;
constexpr int segment_levels = SEGMENT_LEVELS;
constexpr int segments = (levels + segment_levels - 1) / segment_levels;
constexpr int columns = THREADS / segments;
constexpr Index top = levels - 1;

/// A solution within a segment: constant + below × the one below it + above × the one above it.
struct Dependence {
  Real constant;
  Real below;
  Real above;
};

/// The solutions at a segment's two ends. `join` puts those beyond its ends in their constants.
struct Ends {
  Dependence lowest;
  Dependence highest;
};

/// `ends` are `columns` apart.
DEVICE void join(Ends* ends) {
  // The solution below a segment is constant + factor × the segment's lowest.
  Real constant = 0;
  Real factor = 0;
#pragma unroll 4
  for (int segment = 0; segment < segments; ++segment) {
    Ends& own = ends[Index{segment} * columns];
    const auto [lowest, highest] = own;
    const Real pivot = reciprocal(1 - (lowest.below * factor));
    const Real own_constant = (lowest.constant + (lowest.below * constant)) * pivot;
    const Real own_factor = lowest.above * pivot;
    own.lowest.constant = own_constant;
    own.lowest.above = own_factor;
    own.highest.constant = constant;
    own.highest.above = factor;
    constant = highest.constant + (highest.below * (constant + (factor * own_constant)));
    factor = highest.above + (highest.below * factor * own_factor);
  }
  Real above = 0;
#pragma unroll 4
  for (int segment = segments - 1; segment >= 0; --segment) {
    Ends& own = ends[Index{segment} * columns];
    const Real lowest = own.lowest.constant + (own.lowest.above * above);
    own.lowest.constant = own.highest.constant + (own.highest.above * lowest);
    own.highest.constant = above;
    above = lowest;
  }
}

class Segment {
public:
  MEMBER Segment(const Column& column, Row* rows)
      : column_(column), rows_(rows), first_(Index{thread_index(2)} * segment_levels) {}

  MEMBER Ends eliminate() {
    // At the foot there is no velocity, and so no dependence on what lies below.
    Sweep<Real> sweep(column_, first_, Load{});
    Dependence lowest{0, 0, 1};
    Dependence highest{0, 1, 0};
#pragma unroll
    for (int start = 0; start < segment_levels; start += batch_levels) {
      Level<Real> batch[batch_levels];
#pragma unroll
      for (int n = 0; n < batch_levels && start + n < segment_levels; ++n) {
        const Index k = level(start + n);
        batch[n] = column_.read(k, may_be_top(start + n) ? lesser(k + 1, top) : k + 1, Load{});
      }
#pragma unroll
      for (int n = 0; n < batch_levels && start + n < segment_levels; ++n) {
        if (const int i = start + n; exists(i)) {
          const Row row = sweep.step(batch[n], may_be_top(i) && first_ + i == top, highest.below);
          rows_[Index{i} * THREADS] = row;
          below_[i] = highest.below;
          highest = {row.right, highest.below, -row.upper};
          lowest = {lowest.constant + (lowest.above * highest.constant),
                    lowest.below + (lowest.above * highest.below), lowest.above * highest.above};
        }
      }
    }
    return {lowest, highest};
  }

  MEMBER void substitute_from(Real below, Real solution) const {
#pragma unroll
    for (int i = segment_levels - 1; i >= 0; --i) {
      if (exists(i)) {
        const Row row = rows_[Index{i} * THREADS];
        *column_.result(first_ + i) =
            substitute(Row{row.upper, row.right + (below_[i] * below)}, solution);
      }
    }
  }

private:
  /// The highest segment may be shorter.
  static constexpr int least_levels = levels - (Index{segments - 1} * segment_levels);

  DEVICE constexpr bool may_be_top(int i) { return i >= least_levels - 1; }
  [[nodiscard]] MEMBER bool exists(int i) const { return i < least_levels || first_ + i < levels; }
  [[nodiscard]] MEMBER Index level(int i) const { return exists(i) ? first_ + i : top; }

  Column column_;
  Row* rows_;
  Index first_;
  Real below_[segment_levels];
};

/// Without this bound, the compiler takes more registers for floats than is useful.
constexpr int least_blocks = sizeof(Real) == 4 && THREADS >= 128 ? (511 / THREADS) + 1 : 1;

KERNEL void __launch_bounds__(THREADS, RESIDENT_BLOCKS(least_blocks, THREADS))
    stencil_kernel(StencilArguments arguments) {
  const int column = (thread_index(1) * block_size(row_axis)) + thread_index(0);
  const int thread = (thread_index(2) * columns) + column;
  Row* rows = shared_memory();
  Ends* ends = reinterpret_cast<Ends*>(rows + (Index{segment_levels} * THREADS));
  const Place<row_axis> place(arguments);
#pragma unroll
  for (int component = 0; component < components; ++component) {
    Segment segment(place.column(component), rows + thread);
    if (place.is_inside()) {
      ends[thread] = segment.eliminate();
    }
    __syncthreads();
    if (place.is_inside() && thread_index(2) == 0) {
      join(ends + column);
    }
    __syncthreads();
    if (place.is_inside()) {
      segment.substitute_from(ends[thread].lowest.constant, ends[thread].highest.constant);
    }
  }
}
