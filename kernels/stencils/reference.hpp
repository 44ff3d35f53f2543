#pragma once

// The stencils' definitions, in double and point by point. They share no code with the kernels.

#include "common/float_field.hpp"
#include "stencils/verifier_arguments.hpp"

struct GridPoint {
  i64 i;
  i64 j;
  i64 k;
};

DEVICE u64 place_of(const Geometry& geometry, const Field& field, const GridPoint& point) {
  const i64 size = geometry.chunk;
  const i64 chunk = size == 1 ? point.i : ((point.i + (2 * size)) / size) - 2;
  return field.origin + (chunk * geometry.stride[0]) + (point.i - (chunk * size)) +
         (point.j * geometry.stride[1]) + (point.k * geometry.stride[2]);
}

/// A result, and how far a right kernel's may lie from it.
struct Expected {
  f64 value;
  f64 epsilons;
};

class Reference {
public:
  MEMBER explicit Reference(const CompareArguments& arguments) : arguments_(arguments) {}

  /// Returns the expected result of any stencil but advection. Each bound is a few times the
  /// roundings of the largest partial sums.
  [[nodiscard]] MEMBER Expected at(const GridPoint& point) const {
    const u32 axes = arguments_.axes;
    switch (arguments_.stencil) {
    case Stencil::diffusion:
      return {diffusion(point), 128};
    case Stencil::laplacian:
      return {laplacian(point, axes), 16};
    case Stencil::symmetric_average:
      return {(along(point, axes, -1) + along(point, axes, 1)) / 2, 1};
    case Stencil::onesided_average:
      return {(value<0>(point) + along(point, axes, 1)) / 2, 1};
    default:
      return {value<0>(point), 0};
    }
  }

  /// Advects one column in the scratch memory's `slot`, and calls `visit(k, expected)`.
  template <class Visit>
  MEMBER void advect(i64 i, i64 j, u64 slot, Visit visit) const {
    const Field& result = arguments_.result;
    const i64 levels = arguments_.geometry.size[2];
    for (i64 k = 0; k < levels; ++k) {
      scratch(slot, k, tendency) =
          first_content(result.memory.content, place_of(arguments_.geometry, result, {i, j, k}));
    }
    // A launch errs in proportion to the numbers that it starts from, which at first are below 1.
    f64 scales = 0;
    f64 scale = 1;
    for (u32 launch = 0; launch < arguments_.launches; ++launch) {
      scales += scale;
      scale = advect_once(i, j, slot);
    }
    for (i64 k = 0; k < levels; ++k) {
      visit(k, Expected{scratch(slot, k, tendency), 32 * scales});
    }
  }

private:
  enum Kept : u8 { upper, right_side, tendency };

  [[nodiscard]] MEMBER f64& scratch(u64 slot, i64 k, Kept which) const {
    const u64 row = (3 * k) + which;
#ifdef PORTABLE_ON_GPU
    return arguments_.scratch[(row * arguments_.slots) + slot];
#else
    return arguments_.scratch[(slot * 3 * arguments_.geometry.size[2]) + row];
#endif
  }

  template <int input>
  [[nodiscard]] MEMBER f64 value(const GridPoint& point) const {
    const Field& field = arguments_.inputs[input];
    return value_at(field.memory, place_of(arguments_.geometry, field, point));
  }

  /// Returns the first input, `distance` away along the axis whose bit is given.
  [[nodiscard]] MEMBER f64 along(const GridPoint& point, u32 bit, i64 distance) const {
    return value<0>({point.i + (bit == 1 ? distance : 0), point.j + (bit == 2 ? distance : 0),
                     point.k + (bit == 4 ? distance : 0)});
  }

  [[nodiscard]] MEMBER f64 laplacian(const GridPoint& point, u32 axes) const {
    f64 sum = 0;
    for (u32 bit = 1; bit <= 4; bit *= 2) {
      if ((axes & bit) != 0) {
        sum += (2 * value<0>(point)) - along(point, bit, -1) - along(point, bit, 1);
      }
    }
    return sum;
  }

  [[nodiscard]] MEMBER f64 diffusion(const GridPoint& point) const {
    const f64 centre = value<0>(point);
    const f64 own_laplacian = laplacian(point, 3);
    // The flux from a neighbour is the negative of that towards it.
    const auto flux_towards = [&](i64 step_i, i64 step_j) {
      const GridPoint other{point.i + step_i, point.j + step_j, point.k};
      const f64 flux = laplacian(other, 3) - own_laplacian;
      return flux * (value<0>(other) - centre) > 0 ? 0 : flux;
    };
    return centre - (value<1>(point) * (flux_towards(1, 0) + flux_towards(-1, 0) +
                                        flux_towards(0, 1) + flux_towards(0, -1)));
  }

  /// Gives the largest magnitude of the new tendencies, and at least 1.
  [[nodiscard]] MEMBER f64 advect_once(i64 i, i64 j, u64 slot) const {
    constexpr f64 r = 0.15;
    const i64 top = arguments_.geometry.size[2] - 1;
    const auto w = [&](i64 k) {
      return (value<0>({i, j, k}) + along({i, j, k}, arguments_.axes, 1)) / 8;
    };
    for (i64 k = 0; k <= top; ++k) {
      const f64 a = k > 0 ? -w(k) : 0;
      const f64 c = k < top ? w(k + 1) : 0;
      const f64 stage = value<1>({i, j, k});
      f64 diagonal = r - a - c;
      f64 right = (r * value<2>({i, j, k})) + value<3>({i, j, k}) + scratch(slot, k, tendency);
      if (k < top) {
        right -= c * (value<1>({i, j, k + 1}) - stage);
      }
      if (k > 0) {
        right -= (a * (value<1>({i, j, k - 1}) - stage)) + (a * scratch(slot, k - 1, right_side));
        diagonal -= a * scratch(slot, k - 1, upper);
      }
      scratch(slot, k, upper) = c / diagonal;
      scratch(slot, k, right_side) = right / diagonal;
    }
    f64 x = 0;
    f64 largest = 1;
    for (i64 k = top; k >= 0; --k) {
      x = scratch(slot, k, right_side) - (scratch(slot, k, upper) * x);
      const f64 updated = r * (x - value<2>({i, j, k}));
      scratch(slot, k, tendency) = updated;
      largest = magnitude(updated) > largest ? magnitude(updated) : largest;
    }
    return largest;
  }

  const CompareArguments& arguments_;
};
