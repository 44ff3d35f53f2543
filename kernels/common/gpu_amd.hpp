#pragma once

#include "common/types.hpp"

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#define MEMBER __device__ inline __attribute__((always_inline))
#define DEVICE static MEMBER

#include "common/builtin_math.hpp"

// warpSize is no constant from ROCm 7 on. GCN and CDNA run 64 lanes, and HIP runs RDNA with 32.
#if defined(__GFX8__) || defined(__GFX9__) || __AMDGCN_WAVEFRONT_SIZE == 64
constexpr int warp_size = 64;
#else
constexpr int warp_size = 32;
#endif

/// The second argument of __launch_bounds__, for `blocks` that are to share a compute unit. HIP
/// counts waves on each of the unit's four SIMDs, where CUDA counts blocks.
#define RESIDENT_BLOCKS(blocks, threads)                                                           \
  ((((blocks) * (((threads) + warp_size - 1) / warp_size)) + 3) / 4)

/// RDNA's cycle counter is 20 bits wide.
constexpr u64 core_cycle_mask = 0xFFFFF;

DEVICE void copy_bytes(void* to, const void* from, u64 count) {
  __builtin_memcpy(to, from, count);
}

DEVICE u32 shuffle_word_down(u32 word, int distance) {
  return __shfl_down(word, static_cast<u32>(distance));
}

DEVICE u32 shuffle_word_up(u32 word, int distance) {
  return __shfl_up(word, static_cast<u32>(distance));
}

DEVICE u32 shuffle_word_from(u32 word, int lane) {
  return __shfl(word, lane);
}

/// Makes the warp's writes to shared memory visible to all its lanes.
DEVICE void wait_for_warp() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

/// Returns the same word, but hides its value from the compiler.
DEVICE u32 opaque(u32 word) {
#ifdef __AMDGCN__
  asm("" : "+v"(word));
#endif
  return word;
}

/// The number must be below 2^32. A negative one gives 0.
DEVICE u32 truncated_or_zero(f32 x) {
  return static_cast<u32>(x > 0 ? x : 0);
}

/// This clock ticks at a rate that does not follow the core's clock.
DEVICE u64 wall_clock() {
  return static_cast<u64>(wall_clock64());
}

DEVICE u64 core_cycles() {
  return static_cast<u64>(clock64());
}

// AMD GPUs have neither of these, and gbench refuses the options that ask for them.
DEVICE void overlap_with_neighbour_kernels() {}
DEVICE void prefetch_block(const void* /*from*/, u32 /*bytes*/) {}

using Word16 = u32 __attribute__((vector_size(16)));

namespace load_hint {

struct plain {
  template <class Word>
  DEVICE void load(const Word* from, Word& to) {
    to = *from;
  }
};

using read_only = plain;

struct streaming {
  template <class Word>
  DEVICE void load(const Word* from, Word& to) {
    to = __builtin_nontemporal_load(from);
  }
};

using past_first_cache = streaming;

} // namespace load_hint

namespace store_hint {

struct plain {
  template <class Word>
  DEVICE void store(Word* to, Word word) {
    *to = word;
  }
};

struct streaming {
  template <class Word>
  DEVICE void store(Word* to, Word word) {
    __builtin_nontemporal_store(word, to);
  }
};

} // namespace store_hint
