// Where k is contiguous, neighbouring lanes of a warp share a column, so that their loads lie side
// by side. Each lane eliminates its LANE_LEVELS in registers, with the solution below them left
// open. That leaves one equation a lane, which cyclic reduction solves with no approximation.
// Constants: LEVELS; LANE_LEVELS, which are whole vectors; COLUMN_LANES, a power of two; and
// ALIGNED, whether every column starts on a vector's boundary.

#include "stencils/advection.hpp"
#include "stencils/gpu/block.hpp"

static_assert(inner_axis == 2, "a column is contiguous");

constexpr int levels = LEVELS;
constexpr int lane_levels = LANE_LEVELS;
constexpr int column_lanes = COLUMN_LANES;
constexpr int vector_levels = 16 / sizeof(Real);
constexpr u64 access_bytes = ALIGNED ? 16 : sizeof(Real);

using Vector = Pack<Real, vector_levels>;
using Row = Eliminated<Real>;

/// below × the solution of a lower lane + this lane's + above × that of a higher one = right.
struct Equation {
  Real below;
  Real above;
  Real right;
};

/// Beyond a column's ends the factors are 0, so it does not matter what the shuffles bring there.
DEVICE Real solve_across_lanes(Equation own) {
#pragma unroll
  for (int distance = 1; distance < column_lanes; distance *= 2) {
    const Equation lower{shuffle_up(own.below, distance), shuffle_up(own.above, distance),
                         shuffle_up(own.right, distance)};
    const Equation higher{shuffle_down(own.below, distance), shuffle_down(own.above, distance),
                          shuffle_down(own.right, distance)};
    const Real pivot = reciprocal(1 - (own.below * lower.above) - (own.above * higher.below));
    own = {-own.below * lower.below * pivot, -own.above * higher.above * pivot,
           (own.right - (own.below * lower.right) - (own.above * higher.right)) * pivot};
  }
  return own.right;
}

/// One lane's levels of a column. Those above the top get no velocity and no right side.
class Segment {
public:
  MEMBER Segment(const Column& column, int first) : column_(column), first_(first) {
#pragma unroll
    for (int start = 0; start < lane_levels; start += vector_levels) {
      // A lane above the top repeats the column's last vector, which costs less than a branch.
      const Index k = lesser(first + start, (levels - 1) / vector_levels * vector_levels);
      const auto read = [](const Real* from) {
        return load_pack<load_hint::read_only, vector_levels, access_bytes>(from);
      };
      const Vector wcon = read(column.wcon(k));
      const Vector shifted_wcon = read(column.shifted_wcon(k));
      const Vector stage = read(column.stage(k));
      const Vector position = read(column.position(k));
      const Vector tendency = read(column.tendency(k));
      const Vector result =
          load_pack<load_hint::plain, vector_levels, access_bytes>(column.result(k));
#pragma unroll
      for (int n = 0; n < vector_levels; ++n) {
        const int level = first + start + n;
        velocities_[start + n] =
            level > 0 && level < levels ? Real{0.125} * (wcon.lane[n] + shifted_wcon.lane[n]) : 0;
        values_[start + n] = level < levels ? stage.lane[n] + position.lane[n] : 0;
        tendencies_[start + n] = level < levels ? tendency.lane[n] + result.lane[n] : 0;
      }
    }
    // The next column's foot has no velocity, but the warp's last lane gets its own back.
    const Real velocity_above = shuffle_down(velocities_[0], 1);
    velocities_[lane_levels] = first + lane_levels < levels ? velocity_above : 0;
    values_[lane_levels] = shuffle_down(values_[0], 1);
  }

  /// Gives the equation for the solution at the lane's highest level.
  MEMBER Equation eliminate() {
    Real transport = velocities_[0] * (values_[0] - shuffle_up(values_[lane_levels - 1], 1));
    Row row{};
    Real coupling = 1;
    // The lowest solution is constant + below × the one below the lane + highest × its highest.
    Real constant = 0;
    Real below = 0;
    Real highest = 1;
#pragma unroll
    for (int i = 0; i < lane_levels; ++i) {
      const Real velocity = velocities_[i];
      const Real velocity_above = velocities_[i + 1];
      const Real transport_above = velocity_above * (values_[i + 1] - values_[i]);
      const Real right = tendencies_[i] - (transport + transport_above);
      const Real pivot =
          reciprocal(inverse_time_step + velocity - velocity_above + (velocity * row.upper));
      row = {velocity_above * pivot, (right + (velocity * row.right)) * pivot};
      coupling *= velocity * pivot;
      transport = transport_above;
      rows_[i] = row;
      couplings_[i] = coupling;
      if (i < lane_levels - 1) {
        constant += highest * row.right;
        below += highest * coupling;
        highest *= -row.upper;
      }
    }
    const Real pivot = reciprocal(1 + (row.upper * shuffle_down(below, 1)));
    return {-coupling * pivot, row.upper * shuffle_down(highest, 1) * pivot,
            (row.right - (row.upper * shuffle_down(constant, 1))) * pivot};
  }

  MEMBER void substitute_from(Real solution, bool stores) const {
    const Real below = shuffle_up(solution, 1);
    Vector results[lane_levels / vector_levels];
#pragma unroll
    for (int i = lane_levels - 1; i >= 0; --i) {
      results[i / vector_levels].lane[i % vector_levels] =
          i == lane_levels - 1
              ? inverse_time_step * solution
              : substitute(Row{rows_[i].upper, rows_[i].right + (couplings_[i] * below)}, solution);
    }
#pragma unroll
    for (int start = 0; start < lane_levels; start += vector_levels) {
      const int k = first_ + start;
      const Vector& vector = results[start / vector_levels];
      if (stores && k + vector_levels <= levels) {
        store_pack<store_hint::plain, access_bytes>(column_.result(k), vector);
      } else if (stores && k < levels) {
#pragma unroll
        for (int n = 0; n < levels % vector_levels; ++n) {
          *column_.result(k + n) = vector.lane[n];
        }
      }
    }
  }

private:
  Column column_;
  int first_;
  Real velocities_[lane_levels + 1];
  Real values_[lane_levels + 1];
  Real tendencies_[lane_levels];
  Row rows_[lane_levels];
  Real couplings_[lane_levels];
};

EAGER_STENCIL_KERNEL {
  const Grid grid(arguments);
  const int column = thread_index(0) / column_lanes;
  constexpr int width = block_size(middle_axis);
  const Index x = (block_index(arguments, 0) * width) + (column % width);
  const Index y = (block_index(arguments, 1) * block_size(outer_axis)) + (column / width);
  // Lanes without a column repeat the last one, since all must take part in the shuffles.
  const Index last_x = grid.size(middle_axis) - 1;
  const Index last_y = grid.size(outer_axis) - 1;
  const Index foot = (lesser(x, last_x) * grid.stride(middle_axis)) +
                     (lesser(y, last_y) * grid.stride(outer_axis));
#pragma unroll
  for (int component = 0; component < components; ++component) {
    Segment segment({arguments, grid, component, foot},
                    thread_index(0) % column_lanes * lane_levels);
    segment.substitute_from(solve_across_lanes(segment.eliminate()),
                            x <= last_x && y <= last_y && column < block_i * block_j);
  }
}
