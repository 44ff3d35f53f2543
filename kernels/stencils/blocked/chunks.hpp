#pragma once

// Blocked storage: i is cut into chunks, and the place in a chunk is a fourth, contiguous axis.
// The grid's first stride is from chunk to chunk. Constant: CHUNK.

#include "stencils/cpu/tiles.hpp"

constexpr Index chunk_size = CHUNK;
constexpr Index chunk_vectors = chunk_size / lanes;
constexpr Access<Lanes, true> vector;

DEVICE constexpr Index floor_div(Index number, Index divisor) {
  return (number >= 0 ? number : number - divisor + 1) / divisor;
}

class Chunks {
public:
  MEMBER explicit Chunks(const StencilArguments& arguments)
      : width_(arguments.size[0]), chunk_step_(arguments.stride[0]), j_step_(arguments.stride[1]),
        k_step_(arguments.stride[2]) {}

  [[nodiscard]] MEMBER Index count() const { return (width_ + chunk_size - 1) / chunk_size; }

  [[nodiscard]] MEMBER Index offset(Index chunk, Index j, Index k) const {
    return (chunk * chunk_step_) + (j * j_step_) + (k * k_step_);
  }

  /// Loads vector `n` of a chunk, or of its neighbours beyond its ends.
  [[nodiscard]] MEMBER Lanes load(const Real* chunk, Index n) const {
    const Index further = floor_div(n, chunk_vectors);
    return vector(chunk + (further * chunk_step_) + ((n - (further * chunk_vectors)) * lanes));
  }

  /// Loads vector `n`, moved along i by shifting lanes.
  template <int distance>
  [[nodiscard]] MEMBER Lanes load_shifted(const Real* chunk, Index n) const {
    constexpr Index whole = floor_div(distance, lanes);
    constexpr int rest = distance - (whole * lanes);
    if constexpr (rest == 0) {
      return load(chunk, n + whole);
    } else {
      return shifted<rest>(load(chunk, n + whole), load(chunk, n + whole + 1));
    }
  }

  /// Leaves out the lanes beyond the domain, in the last chunk.
  MEMBER void store(Real* first, Index chunk, Index n, const Lanes& value) const {
    const Index room = width_ - (chunk * chunk_size) - (n * lanes);
    if (room >= lanes) {
      vector.store(first + (n * lanes), value);
    } else {
      vector.keep_first(room, first + (n * lanes), value);
    }
  }

private:
  Index width_;
  Index chunk_step_;
  Index j_step_;
  Index k_step_;
};

/// Calls `visit(chunk, j)` with the calling thread's pairs.
template <class Visit>
DEVICE void for_own_pairs(const Chunks& chunks, const Grid& grid, Visit visit) {
  const Share share = thread_share(chunks.count() * grid.size(1), 1);
  for (auto pair = static_cast<Index>(share.begin); pair < static_cast<Index>(share.end); ++pair) {
    visit(pair / grid.size(1), pair % grid.size(1));
  }
}
