#pragma once

// The shape of the fields.
// Constants: REAL, INDEX, INNER_AXIS, MIDDLE_AXIS; and STRIDES, if they are compiled in.

#include "common/portable.hpp"
#include "stencils/arguments.hpp"

using Real = REAL;
using Index = INDEX;

/// The axes (0 is i) by their strides: contiguous, middle, and slowest. In blocked storage
/// the contiguous one is a fourth, and the others are not told apart.
constexpr int inner_axis = INNER_AXIS;
constexpr int middle_axis = MIDDLE_AXIS;
constexpr int outer_axis = 3 - inner_axis - middle_axis;

/// `row_axis` is the contiguous one of i and j, or else i. `cross_axis` is the other.
constexpr int row_axis = inner_axis == 1 ? 1 : 0;
constexpr int cross_axis = 1 - row_axis;

template <class T>
DEVICE constexpr T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
DEVICE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

class Grid {
public:
  MEMBER explicit Grid(const StencilArguments& arguments) {
#ifdef STRIDES
    constexpr i64 strides[] = {STRIDES};
#else
    const auto& strides = arguments.stride;
#endif
    for (int axis = 0; axis < 3; ++axis) {
      size_[axis] = static_cast<Index>(arguments.size[axis]);
      stride_[axis] = static_cast<Index>(strides[axis]);
    }
  }

  [[nodiscard]] MEMBER Index size(int axis) const { return size_[axis]; }
  [[nodiscard]] MEMBER Index stride(int axis) const {
    return axis == inner_axis ? 1 : stride_[axis];
  }
  [[nodiscard]] MEMBER Index offset(Index i, Index j, Index k) const {
    return (i * stride(0)) + (j * stride(1)) + (k * stride(2));
  }
  /// Returns the size of the range from the first interior point to the last, with the halo and
  /// padding in between.
  [[nodiscard]] MEMBER Index flat_size() const {
    return offset(size_[0] - 1, size_[1] - 1, size_[2] - 1) + 1;
  }

private:
  Index size_[3];
  Index stride_[3];
};

/// The fields of a basic stencil or of diffusion, seen from one point.
struct Fields {
  const Real* input;
  const Real* coefficient;
  Real* output;

  MEMBER Fields(const StencilArguments& arguments, Index offset)
      : input(static_cast<const Real*>(arguments.input) + offset),
        coefficient(static_cast<const Real*>(arguments.coefficient) + offset),
        output(static_cast<Real*>(arguments.output) + offset) {}

  [[nodiscard]] MEMBER Fields moved(Index offset) const {
    Fields other = *this;
    other.input += offset;
    other.coefficient += offset;
    other.output += offset;
    return other;
  }
};
