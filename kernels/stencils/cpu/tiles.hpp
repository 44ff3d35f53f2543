#pragma once

// These helpers divide the domain among the threads, and give each its own memory.

#include "stencils/cpu/vectors.hpp"

struct Tile {
  /// The offset of the tile's first point.
  Index offset;
  /// The size along i, j and k. It is less than the block size at the domain's end.
  Index size[3];
  bool ends_row;
};

/// Calls `visit` with the calling thread's run of tiles, which are ordered with `first` fastest.
template <int first = 0, int second = 1, class Visit>
DEVICE void for_own_tiles(const StencilArguments& arguments, const Grid& grid, Visit visit) {
  constexpr int axes[3] = {first, second, 3 - first - second};
  const auto count = [&](int axis) {
    return (grid.size(axis) + arguments.tile[axis] - 1) / arguments.tile[axis];
  };
  const Share share = thread_share(count(0) * count(1) * count(2), 1);
  Index corner[3] = {};
  i64 rest = static_cast<i64>(share.begin);
  for (const int axis : axes) {
    corner[axis] = rest % count(axis) * arguments.tile[axis];
    rest /= count(axis);
  }
  for (u64 number = share.begin; number < share.end; ++number) {
    const auto size = [&](int axis) {
      return lesser<Index>(arguments.tile[axis], grid.size(axis) - corner[axis]);
    };
    visit(Tile{grid.offset(corner[0], corner[1], corner[2]),
               {size(0), size(1), size(2)},
               corner[first] + size(first) == grid.size(first)});
    for (const int axis : axes) {
      corner[axis] += arguments.tile[axis];
      if (corner[axis] < grid.size(axis)) {
        break;
      }
      corner[axis] = 0;
    }
  }
}

/// Calls `visit(offset, tile)` with the first point of each level of the calling thread's tiles.
template <class Visit>
DEVICE void for_own_tile_levels(const StencilArguments& arguments, const Grid& grid, Visit visit) {
  for_own_tiles(arguments, grid, [&](const Tile& tile) {
    for (Index k = 0; k < tile.size[2]; ++k) {
      visit(Fields(arguments, tile.offset + (k * grid.stride(2))), tile);
    }
  });
}

/// Cuts the calling thread's scratch memory into rows that start on a vector's boundary, and have
/// a vector's room, or more, on either side. The host sizes it by the same rule.
class Buffers {
public:
  MEMBER Buffers(const StencilArguments& arguments, Index width)
      : pitch_(((width + unit - 1) / unit + 2) * unit),
        first_(reinterpret_cast<Real*>(static_cast<u8*>(arguments.scratch) +
                                       (omp_get_thread_num() * arguments.thread_scratch_bytes)) +
               unit) {}

  [[nodiscard]] MEMBER Real* row(Index number) const { return first_ + (number * pitch_); }

private:
  static constexpr Index unit = greater(lanes, line_lanes);

  Index pitch_;
  Real* first_;
};

/// This is true for one vector in each cache line that a loop over `place` passes.
template <class Access>
DEVICE bool starts_line(const Access& /*access*/, Index place) {
  return Access::count >= line_lanes || (place & (line_lanes - 1)) == 0;
}

/// Prefetches into the second-level cache, which can have more lines on their way than the first.
DEVICE void prefetch(const Real* address) {
  __builtin_prefetch(address, 0, 2);
}
