#pragma once

#include "stencils/gpu/block.hpp"
#include "stencils/pointwise.hpp"

/// The points that a block owns, with x along i. Places count from its corner.
class Tile {
public:
  MEMBER explicit Tile(const StencilArguments& arguments)
      : grid_(arguments), width_(extent(arguments, 0)), height_(extent(arguments, 1)),
        depth_(extent(arguments, 2)),
        fields_(arguments,
                grid_.offset(corner(arguments, 0), corner(arguments, 1), corner(arguments, 2))) {}

  /// These are less than the block's size at the domain's end.
  [[nodiscard]] MEMBER int width() const { return width_; }
  [[nodiscard]] MEMBER int height() const { return block_j == 1 ? 1 : height_; }
  [[nodiscard]] MEMBER int depth() const { return block_k == 1 ? 1 : depth_; }

  [[nodiscard]] MEMBER Real input(int i, int j, int k) const {
    return load(fields_.input + grid_.offset(i, j, k));
  }
  [[nodiscard]] MEMBER auto input_around(int i, int j, int k) const {
    return around(grid_, fields_.input + grid_.offset(i, j, k), Load{});
  }
  [[nodiscard]] MEMBER Real coefficient(int i, int j, int k) const {
    return load(fields_.coefficient + grid_.offset(i, j, k));
  }
  MEMBER void store(int i, int j, int k, Real value) const {
    fields_.output[grid_.offset(i, j, k)] = value;
  }

  /// Calls `visit` with each j from `first` up to `beyond` past the tile's height. A whole tile's
  /// rows are unrolled, so that their loads overlap.
  template <int first, int beyond = 0, class Visit>
  MEMBER void for_rows(Visit visit) const {
    if (height() == block_j) {
      constexpr int unroll = block_j <= 16 ? 32 : 6;
#pragma unroll unroll
      for (int j = first; j < block_j + beyond; ++j) {
        visit(j);
      }
    } else {
#pragma unroll 1
      for (int j = first; j < height() + beyond; ++j) {
        visit(j);
      }
    }
  }

private:
  DEVICE Index corner(const StencilArguments& arguments, int axis) {
    return block_index(arguments, axis) * block_size(axis);
  }

  [[nodiscard]] MEMBER int extent(const StencilArguments& arguments, int axis) const {
    return static_cast<int>(
        lesser<Index>(grid_.size(axis) - corner(arguments, axis), block_size(axis)));
  }

  Grid grid_;
  int width_;
  int height_;
  int depth_;
  Fields fields_;
};

/// One level of a tile in shared memory, with a rim on all sides.
template <int rim>
struct Plane {
  Real values[block_j + (2 * rim)][block_i + (2 * rim)];

  MEMBER Real& operator()(int i, int j) { return values[j + rim][i + rim]; }

  [[nodiscard]] MEMBER auto around(int i, int j) {
    return
        [this, i, j](auto step) { return (*this)(i + decltype(step)::i, j + decltype(step)::j); };
  }
};
