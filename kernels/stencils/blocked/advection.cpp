// Threads share out (chunk, j) pairs, and a chunk's columns climb together.

#include "stencils/blocked/chunks.hpp"
#include "stencils/cpu/advection/columns.hpp"

DEVICE void solve_chunk(const Climb& climb, const Chunks& chunks, const Column& first,
                        int component, Index chunk, Index levels) {
  const auto column = [&](Index n) { return first.moved(n * lanes); };
  for (Index n = 0; n < chunk_vectors; ++n) {
    climb.sweeps[n] = {column(n), vector};
    climb.solutions[n] = Lanes{};
  }
  for (Index k = 0; k < levels; ++k) {
    const Index above = lesser(k + 1, levels - 1);
    for (Index n = 0; n < chunk_vectors; ++n) {
      Level<Lanes> level = column(n).read(k, above, vector);
      if (component == 0) {
        level.shifted_wcon_above = chunks.load_shifted<1>(first.wcon(above), n);
      }
      climb.level(k)[n] = climb.sweeps[n].step(level, above == k);
    }
  }
  for (Index k = levels - 1; k >= 0; --k) {
    for (Index n = 0; n < chunk_vectors; ++n) {
      chunks.store(first.result(k), chunk, n, substitute(climb.level(k)[n], climb.solutions[n]));
    }
  }
}

STENCIL_KERNEL {
  const Chunks chunks(arguments);
  const Climb climb(arguments, chunk_vectors);
  for_own_pairs(chunks, grid, [&](Index chunk, Index j) {
    for (int component = 0; component < components; ++component) {
      solve_chunk(climb, chunks, Column(arguments, grid, component, chunks.offset(chunk, j, 0)),
                  component, chunk, grid.size(2));
    }
  });
}
