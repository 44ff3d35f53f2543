// Threads share out the fused (chunk, j, k) space, with k fastest.

#include "stencils/blocked/chunks.hpp"
#include "stencils/pointwise.hpp"

DEVICE void compute_chunk(const Chunks& chunks, const Fields& fields, Index chunk) {
#pragma GCC unroll 8
  for (Index n = 0; n < chunk_vectors; ++n) {
    const auto at = [&](auto step) {
      using To = decltype(step);
      return chunks.load_shifted<To::i>(fields.input + chunks.offset(0, To::j, To::k), n);
    };
    chunks.store(fields.output, chunk, n,
                 evaluate(at, [&] { return chunks.load(fields.coefficient, n); }));
  }
}

STENCIL_KERNEL {
  const Chunks chunks(arguments);
  const Index levels = grid.size(2);
  const Share share = thread_share(chunks.count() * grid.size(1) * levels, 1);
  const auto end = static_cast<Index>(share.end);
  for (auto item = static_cast<Index>(share.begin); item < end;) {
    const Index chunk = item / levels / grid.size(1);
    const Index j = item / levels % grid.size(1);
    for (Index k = item % levels; k < levels && item < end; ++k, ++item) {
      compute_chunk(chunks, Fields(arguments, chunks.offset(chunk, j, k)), chunk);
    }
  }
}
