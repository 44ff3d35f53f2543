#pragma once

// With no neighbours to look up, a copy takes what lies together in memory in one run.

#include "unstructured/field.hpp"

/// Streaming stores take whole vectors only at aligned addresses.
DEVICE void copy_run(const Real* from, Real* to, i64 length) {
  constexpr i64 bytes = VECTOR_SIZE * sizeof(Real);
  constexpr i64 lanes =
      (bytes >= 16 && bytes < i64{widest_stream_bytes} ? bytes : widest_stream_bytes) /
      sizeof(Real);
  constexpr i64 line = 64 / sizeof(Real);
  i64 done = 0;
  if constexpr (STREAMING_STORES && bytes >= 16) {
    for (; done < length && reinterpret_cast<u64>(to + done) % (lanes * sizeof(Real)) != 0;
         ++done) {
      store(to + done, from[done]);
    }
    const auto stream = [&](i64 place) {
      stream_vector(to + place, load_vector<Vector<Real, lanes>>(from + place));
    };
    for (; done + line <= length; done += line) {
      // The hardware's own prefetcher stops at the end of each small page.
      __builtin_prefetch(from + done + (4096 / sizeof(Real)), 0, 2);
      for (i64 lane = 0; lane < line; lane += lanes) {
        stream(done + lane);
      }
    }
    for (; done + lanes <= length; done += lanes) {
      stream(done);
    }
  }
#pragma omp simd simdlen(VECTOR_SIZE)
  for (i64 place = done; place < length; ++place) {
    store(to + place, from[place]);
  }
}

/// Copies a field whose layout keeps one position of all blocks together.
DEVICE void copy_across_blocks(const MeshField& shape, const Field& input, const Field& output) {
#pragma omp for collapse(2) schedule(static)
  for (i64 bottom = 0; bottom < shape.levels; bottom += LEVELS) {
    for (i64 position = 0; position < NPROMA; ++position) {
      for (i64 k = bottom; k < bottom + LEVELS && k < shape.levels; ++k) {
        const i64 offset = input.offset(position) + input.level(k);
        copy_run(input.first() + offset, output.first() + offset,
                 (shape.count - position + NPROMA - 1) / NPROMA);
      }
    }
  }
}

constexpr i64 copy_tile_elements =
    ((dense == Dense::elements ? 16384 : tile_elements) + NPROMA - 1) / NPROMA * NPROMA;

/// Copies the tile that starts at the element `start` and the level `bottom`.
DEVICE void copy_tile(const MeshField& shape, const Field& input, const Field& output, i64 start,
                      i64 bottom) {
  const auto copy_from = [&](i64 element, i64 k, i64 length) {
    const i64 offset = input.offset(element) + input.level(k);
    copy_run(input.first() + offset, output.first() + offset, length);
  };
  const i64 end =
      start + copy_tile_elements < shape.count ? start + copy_tile_elements : shape.count;
  const i64 top = bottom + LEVELS < shape.levels ? bottom + LEVELS : shape.levels;
  const bool are_blocks_joined = dense != Dense::elements && LEVELS >= shape.levels &&
                                 shape.block_stride == NPROMA * shape.levels;
  const i64 joined = are_blocks_joined ? (end - start) / NPROMA * NPROMA : 0;
  copy_from(start, 0, joined * shape.levels);
  constexpr i64 row_in_block = dense == Dense::positions ? NPROMA : 1;
  constexpr i64 row = dense == Dense::elements ? copy_tile_elements : row_in_block;
  for (i64 first = start + joined; first < end; first += row) {
    if constexpr (dense == Dense::levels) {
      copy_from(first, bottom, top - bottom);
    } else {
      for (i64 k = bottom; k < top; ++k) {
        copy_from(first, k, end - first < row ? end - first : row);
      }
    }
  }
}

DEVICE void copy(const MeshField& shape, const Field& input, const Field& output) {
  if (dense == Dense::nothing && shape.block_stride == 1) {
    copy_across_blocks(shape, input, output);
    return;
  }
#pragma omp for collapse(2) schedule(static)
  for (i64 bottom = 0; bottom < shape.levels; bottom += LEVELS) {
    for (i64 start = 0; start < shape.count; start += copy_tile_elements) {
      copy_tile(shape, input, output, start, bottom);
    }
  }
}
