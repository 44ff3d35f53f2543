// Each block goes over a part of the working set again and again. Constant: BLOCK_SIZE.

#include "common/gpu_pack.hpp"
#include "memory/arguments.hpp"

constexpr u32 block_size = BLOCK_SIZE;
/// The vectors that a thread has in flight.
constexpr u32 unroll = 4;
constexpr u32 tile_size = block_size * unroll;
constexpr u32 granule_vectors = granule_bytes / 16;
using Words = Pack<u32, 4>;

/// The calling block's part, counted in vectors.
struct Part {
  u64 begin;
  u32 size;
};

DEVICE Part own_part(const BandwidthArguments& arguments) {
  const u32 part = blockIdx.x % arguments.parts;
  const u64 begin = part_start(arguments.granules, arguments.parts, part);
  const u64 end = part_start(arguments.granules, arguments.parts, part + 1);
  return {begin * granule_vectors, static_cast<u32>((end - begin) * granule_vectors)};
}

/// Calls `visit(pass, tile)` with the first vector of each tile of each pass.
/// Since this is one loop, no compiler can find loads that a pass has in common with the next.
template <class Visit>
DEVICE void for_each_tile(const Part& part, u32 passes, Visit visit) {
  u32 tile = 0;
#pragma unroll 1
  for (u32 pass = 0; pass < passes;) {
    visit(pass, tile);
    tile = tile + tile_size < part.size ? tile + tile_size : 0;
    pass += tile == 0 ? 1 : 0;
  }
}

/// Calls `work(each)`, where `each(visit)` calls `visit(n)` for those of the thread's vectors in
/// the tile that lie within the part. A whole tile is spared the tests.
template <class Work>
DEVICE void with_own_vectors(const Part& part, u32 tile, Work work) {
  const auto up_to = [](u32 end) {
    return [=](auto visit) {
#pragma unroll
      for (u32 n = 0; n < unroll; ++n) {
        if (n * block_size < end) {
          visit(n);
        }
      }
    };
  };
  if (const u32 left = part.size - tile; left >= tile_size) {
    work(up_to(tile_size));
  } else if (threadIdx.x < left) {
    work(up_to(left - threadIdx.x));
  }
}

template <class Hint = load_hint::plain>
DEVICE Words load_words(const Words* from) {
  return load_pack<Hint, 4, sizeof(Words)>(from->lane);
}

DEVICE void store_words(Words* to, const Words& words) {
  store_pack<store_hint::plain, sizeof(Words)>(to->lane, words);
}

DEVICE void add_to_checksum(const BandwidthArguments& arguments, u32 value) {
  value = lane_sum<warp_size>(value);
  if (threadIdx.x % warp_size == 0) {
    atomicAdd(&arguments.checksums[blockIdx.x % arguments.checksum_count], value);
  }
}

/// The passes follow each other without a gap, so that all tiles but the last are whole, whatever
/// the size.
KERNEL void __launch_bounds__(block_size) memory_read(BandwidthArguments arguments) {
  const Part part = own_part(arguments);
  const u8* const first =
      reinterpret_cast<const u8*>(arguments.arrays[0]) + (part.begin * sizeof(Words));
  const u32 bytes = part.size * sizeof(Words);
  // Blocks that read the same part start in different places, or the cache would merge their loads.
  const u32 start =
      arguments.parts == 1
          ? static_cast<u32>(arguments.granules * blockIdx.x / gridDim.x) * granule_vectors
          : 0;
  // A thread takes 8 bytes of each half of a granule. The first cache serves that 2% faster than
  // one load of 16 bytes.
  u32 places[unroll];
#pragma unroll
  for (u32 n = 0; n < unroll; ++n) {
    const u32 vector = (start + (n * block_size) + threadIdx.x) % part.size;
    places[n] =
        (vector / granule_vectors * granule_bytes) + (vector % granule_vectors * sizeof(u64));
  }
  const u32 step = tile_size % part.size * sizeof(Words);
  u32 sum = 0;
  const auto read_tile = [&](u32 vectors) {
    Words held[unroll] = {};
#pragma unroll
    for (u32 n = 0; n < unroll; ++n) {
      if (vectors == tile_size || (n * block_size) + threadIdx.x < vectors) {
        const auto* from = reinterpret_cast<const u64*>(first + places[n]);
        Pack<u64, 2> halves;
        load_hint::plain::load(from, halves.lane[0]);
        load_hint::plain::load(from + granule_vectors, halves.lane[1]);
        held[n] = bit_cast<Words>(halves);
      }
      // Before the end, the difference wraps around and is the larger of the two.
      const u32 next = places[n] + step;
      places[n] = next - bytes < next ? next - bytes : next;
    }
#pragma unroll
    for (const Words& words : held) {
      sum += words.lane[0] + words.lane[1] + words.lane[2] + words.lane[3];
    }
  };
  const u64 vectors = u64{part.size} * arguments.passes;
#pragma unroll 2
  for (auto tiles = static_cast<u32>(vectors / tile_size); tiles > 0; --tiles) {
    read_tile(tile_size);
  }
  read_tile(vectors % tile_size);
  add_to_checksum(arguments, sum);
}

KERNEL void __launch_bounds__(block_size) memory_write(BandwidthArguments arguments) {
  const Part part = own_part(arguments);
  Words* const vectors = reinterpret_cast<Words*>(arguments.arrays[0]) + part.begin;
  const u32 granules = part.size / granule_vectors;
  u32 read_back = 0;
  u32 checksum = 0;
  u32 latest = arguments.first_pass;
  for_each_tile(part, arguments.passes, [&](u32 pass, u32 tile) {
    Words* const to = vectors + tile + threadIdx.x;
    const u32 first = (static_cast<u32>(4 * (part.begin + tile + threadIdx.x)) * written_slope) +
                      arguments.first_pass + pass;
    with_own_vectors(part, tile, [&](auto each) {
      each([&](u32 n) {
        const u32 word = first + (4 * n * block_size * written_slope);
        store_words(
            to + (u64{n} * block_size),
            {{word, word + written_slope, word + (2 * written_slope), word + (3 * written_slope)}});
      });
    });
    if (tile + tile_size >= part.size) {
      // Only the thread that wrote a word is sure to see it. It uses the word when its turn comes
      // again, and so does not wait for the load.
      if (read_back * granule_vectors % block_size == threadIdx.x) {
        checksum += latest - arguments.first_pass;
        load_hint::plain::load(vectors[u64{read_back} * granule_vectors].lane, latest);
      }
      read_back += static_cast<u32>(read_back_step(granules));
      read_back -= read_back < granules ? 0 : granules;
    }
  });
  add_to_checksum(arguments, checksum + latest - arguments.first_pass);
}

KERNEL void __launch_bounds__(block_size) memory_copy(BandwidthArguments arguments) {
  const Part part = own_part(arguments);
  Words* const even = reinterpret_cast<Words*>(arguments.arrays[0]) + part.begin + threadIdx.x;
  Words* const odd = reinterpret_cast<Words*>(arguments.arrays[1]) + part.begin + threadIdx.x;
  for_each_tile(part, arguments.passes, [&](u32 pass, u32 tile) {
    const bool is_even = (arguments.first_pass + pass) % 2 == 0;
    const Words* const from = (is_even ? even : odd) + tile;
    Words* const to = (is_even ? odd : even) + tile;
    with_own_vectors(part, tile, [&](auto each) {
      Words held[unroll] = {};
      // The first cache keeps what the block has written, and would serve half of the traffic.
      each([&](u64 n) {
        held[n] = load_words<load_hint::past_first_cache>(from + (n * block_size));
      });
      each([&](u64 n) {
        const u32* const words = held[n].lane;
        store_words(to + (n * block_size),
                    {{words[0] + 1, words[1] + 1, words[2] + 1, words[3] + 1}});
      });
    });
  });
}
