// Threads share out (chunk, j) pairs. Three vectors of each of the rows j - 1 to j + 1 slide along
// the chunk in registers, and everything else is recomputed.

#include "stencils/blocked/chunks.hpp"
#include "stencils/pointwise.hpp"

DEVICE void compute_chunk(const Chunks& chunks, const Fields& fields, Index chunk) {
  const auto row = [&](Index j) { return fields.input + chunks.offset(0, j, 0); };
  Lanes window[3][3] = {};
  for (Index j = 0; j < 3; ++j) {
    window[j][1] = chunks.load(row(j - 1), -1);
    window[j][2] = chunks.load(row(j - 1), 0);
  }
#pragma GCC unroll 4
  for (Index n = 0; n < chunk_vectors; ++n) {
    for (Index j = 0; j < 3; ++j) {
      window[j][0] = window[j][1];
      window[j][1] = window[j][2];
      window[j][2] = chunks.load(row(j - 1), n + 1);
    }
    const auto at = [&](auto step) {
      using To = decltype(step);
      if constexpr (To::j < -1 || To::j > 1 || To::i < -lanes || To::i > lanes) {
        return chunks.load_shifted<To::i>(row(To::j), n);
      } else if constexpr (To::i < 0) {
        return shifted<lanes + To::i>(window[To::j + 1][0], window[To::j + 1][1]);
      } else {
        return shifted<To::i>(window[To::j + 1][1], window[To::j + 1][2]);
      }
    };
    chunks.store(fields.output, chunk, n,
                 evaluate(at, [&] { return chunks.load(fields.coefficient, n); }));
  }
}

STENCIL_KERNEL {
  const Chunks chunks(arguments);
  for_own_pairs(chunks, grid, [&](Index chunk, Index j) {
    for (Index k = 0; k < grid.size(2); ++k) {
      compute_chunk(chunks, Fields(arguments, chunks.offset(chunk, j, k)), chunk);
    }
  });
}
