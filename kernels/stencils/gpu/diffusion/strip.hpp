#pragma once

#include "stencils/gpu/diffusion/tile.hpp"

static_assert(block_i + 4 == warp_size, "a strip and its rim are one warp wide");

/// A lane's place in the strip that its warp walks along. Threads: a warp by 1 by bz.
struct Lane {
  int k;
  /// Beyond the domain, lanes repeat its last column: they must still take part in the shuffles.
  int i;
  bool in_strip;

  MEMBER explicit Lane(const Tile& tile)
      : k(block_k == 1 ? 0 : thread_index(2)), i(lesser(thread_index(0) - 2, tile.width() + 1)),
        in_strip(i >= 0 && i < tile.width()) {}
};

DEVICE Real from_west(Real value) {
  return shuffle_up(value, 1);
}

DEVICE Real from_east(Real value) {
  return shuffle_down(value, 1);
}
