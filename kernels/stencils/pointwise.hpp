#pragma once

// The arithmetic of the basic stencils and of horizontal diffusion, for numbers and for vectors.
// Constants: STENCIL, and AXES: a bit for each axis of an average or a Laplacian, 1 for i.

#include "stencils/grid.hpp"

constexpr Stencil stencil = Stencil::STENCIL;

/// A step leads from a point to a neighbour.
template <int di, int dj, int dk = 0>
struct Step {
  static constexpr int i = di;
  static constexpr int j = dj;
  static constexpr int k = dk;

  DEVICE constexpr int along(int axis) {
    return (axis == 0 ? di : 0) + (axis == 1 ? dj : 0) + (axis == 2 ? dk : 0);
  }
};

template <int axis, int distance>
using StepAlong =
    Step<axis == 0 ? distance : 0, axis == 1 ? distance : 0, axis == 2 ? distance : 0>;

/// The part of diffusion's Laplacian that comes from the point's own column.
template <class V>
DEVICE V laplace_column(V centre, V south, V north) {
  return (Real{4} * centre) - (south + north);
}

template <class V>
DEVICE V laplace(V centre, V west, V east, V south, V north) {
  return laplace_column(centre, south, north) - west - east;
}

/// Returns the flux from a point to the next, given the Laplacian and the input at both.
template <class V>
DEVICE V limited_flux(V laplacian, V next_laplacian, V input, V next_input) {
  const V flux = next_laplacian - laplacian;
  return flux * (next_input - input) > 0 ? V{} : flux;
}

/// `gain_i` and `gain_j` are the flux to the next point less that from the one before.
template <class V>
DEVICE V diffused(V input, V coefficient, V gain_i, V gain_j) {
  return input - (coefficient * (gain_i + gain_j));
}

/// `at(step)` gives the input.
template <int i = 0, int j = 0, class At>
DEVICE auto laplace_at(At at) {
  return laplace(at(Step<i, j>{}), at(Step<i - 1, j>{}), at(Step<i + 1, j>{}), at(Step<i, j - 1>{}),
                 at(Step<i, j + 1>{}));
}

/// Returns the flux from the point at (i, j) to the next along the axis.
template <int axis, int i = 0, int j = 0, class At>
DEVICE auto flux_at(At at) {
  constexpr int next_i = i + 1 - axis;
  constexpr int next_j = j + axis;
  return limited_flux(laplace_at<i, j>(at), laplace_at<next_i, next_j>(at), at(Step<i, j>{}),
                      at(Step<next_i, next_j>{}));
}

template <int axis, class At, class V>
DEVICE V add_second_difference(At at, V sum) {
  if constexpr ((AXES & (1 << axis)) != 0) {
    return sum - (at(StepAlong<axis, -1>{}) + at(StepAlong<axis, 1>{}));
  } else {
    return sum;
  }
}

/// Evaluates the whole stencil at one point. `coefficient()` is called for diffusion alone.
template <class At, class Coefficient>
DEVICE auto evaluate(At at, [[maybe_unused]] Coefficient coefficient) {
  [[maybe_unused]] constexpr int axis = AXES / 2;
  if constexpr (stencil == Stencil::diffusion) {
    return diffused(at(Step<0, 0>{}), coefficient(), flux_at<0>(at) - flux_at<0, -1, 0>(at),
                    flux_at<1>(at) - flux_at<1, 0, -1>(at));
  } else if constexpr (stencil == Stencil::laplacian) {
    constexpr Real weight = 2 * ((AXES & 1) + ((AXES >> 1) & 1) + (AXES >> 2));
    return add_second_difference<2>(
        at, add_second_difference<1>(at, add_second_difference<0>(at, weight * at(Step<0, 0>{}))));
  } else if constexpr (stencil == Stencil::symmetric_average) {
    return Real{0.5} * (at(StepAlong<axis, -1>{}) + at(StepAlong<axis, 1>{}));
  } else if constexpr (stencil == Stencil::onesided_average) {
    return Real{0.5} * (at(Step<0, 0>{}) + at(StepAlong<axis, 1>{}));
  } else {
    return at(Step<0, 0>{});
  }
}

/// Returns `at` for an input in memory, which `load(address)` reads.
template <class Load>
DEVICE auto around(const Grid& grid, const Real* point, Load load) {
  return [=](auto step) {
    using To = decltype(step);
    // The address is computed in two steps, so that the neighbours in a row share the row's
    // address.
    return load((point + grid.offset(0, To::j, To::k)) + grid.offset(To::i, 0, 0));
  };
}

/// Evaluates the whole stencil at an offset from the fields' point, straight from memory.
template <class Load>
DEVICE auto evaluate_in_memory(const Grid& grid, const Fields& fields, Index offset, Load load) {
  return evaluate(around(grid, fields.input + offset, load),
                  [&] { return load(fields.coefficient + offset); });
}
