#pragma once

#include "common/types.hpp"

#if defined(__clang__) && !defined(__global__)
#include "common/gpu_nvidia_clang.hpp"
#endif

#define MEMBER __device__ __forceinline__
#define DEVICE static MEMBER

constexpr int warp_size = 32;
constexpr u64 core_cycle_mask = ~0ULL;

DEVICE void copy_bytes(void* to, const void* from, u64 count) {
  memcpy(to, from, count);
}

DEVICE u32 shuffle_word_down(u32 word, int distance) {
  return __shfl_down_sync(~0U, word, distance);
}

DEVICE u32 shuffle_word_up(u32 word, int distance) {
  return __shfl_up_sync(~0U, word, distance);
}

DEVICE u32 shuffle_word_from(u32 word, int lane) {
  return __shfl_sync(~0U, word, lane);
}

/// Makes the warp's writes to shared memory visible to all its lanes.
DEVICE void wait_for_warp() {
  __syncwarp();
}

/// Returns the same word, but hides its value from the compiler.
DEVICE u32 opaque(u32 word) {
  asm("" : "+r"(word));
  return word;
}

/// The number must be below 2^32. A negative one gives 0.
DEVICE u32 truncated_or_zero(f32 x) {
  u32 result = 0;
  asm("cvt.rzi.u32.f32 %0, %1;" : "=r"(result) : "f"(x));
  return result;
}

DEVICE u32 count_ones(u32 word) {
  return __popc(word);
}

/// Returns a * b + c, rounded once.
DEVICE f64 fused(f64 a, f64 b, f64 c) {
  return fma(a, b, c);
}

/// The result is within an ulp for normal numbers. A division's branch for the others would keep
/// later loads from being issued early.
DEVICE f32 reciprocal(f32 x) {
  f32 result = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

DEVICE f64 reciprocal(f64 x) {
  f64 result = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(result) : "d"(x));
  // The instruction gives 20 bits, and each of Newton's steps doubles them.
  result = fused(result, fused(-x, result, 1), result);
  return fused(result, fused(-x, result, 1), result);
}

/// Returns nanoseconds, at a rate that does not follow the core's clock.
DEVICE u64 wall_clock() {
  u64 now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

DEVICE u64 core_cycles() {
  u64 now = 0;
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(now));
  return now;
}

/// Lets the next kernel start up beside this one, then waits until the one before has finished.
DEVICE void overlap_with_neighbour_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Has the bulk copy engine fetch into L2. Address and size are multiples of 16.
DEVICE void prefetch_block([[maybe_unused]] const void* from, [[maybe_unused]] u32 bytes) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes));
#endif
}

struct alignas(16) Word16 {
  u64 low;
  u64 high;
};

// A hint is a struct whose load or store moves a word of each width with one PTX cache operator.
#define LOAD_HINT(Name, instruction)                                                               \
  struct Name {                                                                                    \
    DEVICE void load(const Word16* from, Word16& to) {                                             \
      asm volatile(instruction ".v2.u64 {%0, %1}, [%2];"                                           \
                   : "=l"(to.low), "=l"(to.high)                                                   \
                   : "l"(from));                                                                   \
    }                                                                                              \
    DEVICE void load(const u64* from, u64& to) {                                                   \
      asm volatile(instruction ".u64 %0, [%1];" : "=l"(to) : "l"(from));                           \
    }                                                                                              \
    DEVICE void load(const u32* from, u32& to) {                                                   \
      asm volatile(instruction ".u32 %0, [%1];" : "=r"(to) : "l"(from));                           \
    }                                                                                              \
    DEVICE void load(const u16* from, u16& to) {                                                   \
      asm volatile(instruction ".u16 %0, [%1];" : "=h"(to) : "l"(from));                           \
    }                                                                                              \
    DEVICE void load(const u8* from, u8& to) {                                                     \
      u16 wide = 0;                                                                                \
      asm volatile(instruction ".u8 %0, [%1];" : "=h"(wide) : "l"(from));                          \
      to = static_cast<u8>(wide);                                                                  \
    }                                                                                              \
  }

#define STORE_HINT(Name, instruction)                                                              \
  struct Name {                                                                                    \
    DEVICE void store(Word16* to, Word16 word) {                                                   \
      asm volatile(instruction ".v2.u64 [%0], {%1, %2};" ::"l"(to), "l"(word.low), "l"(word.high)  \
                   : "memory");                                                                    \
    }                                                                                              \
    DEVICE void store(u64* to, u64 word) {                                                         \
      asm volatile(instruction ".u64 [%0], %1;" ::"l"(to), "l"(word) : "memory");                  \
    }                                                                                              \
    DEVICE void store(u32* to, u32 word) {                                                         \
      asm volatile(instruction ".u32 [%0], %1;" ::"l"(to), "r"(word) : "memory");                  \
    }                                                                                              \
    DEVICE void store(u16* to, u16 word) {                                                         \
      asm volatile(instruction ".u16 [%0], %1;" ::"l"(to), "h"(word) : "memory");                  \
    }                                                                                              \
    DEVICE void store(u8* to, u8 word) {                                                           \
      asm volatile(instruction ".u8 [%0], %1;" ::"l"(to), "h"(static_cast<u16>(word)) : "memory"); \
    }                                                                                              \
  }

namespace load_hint {

/// Use this for data that the kernel never writes. The compiler may merge these loads, and move
/// them past stores.
struct read_only {
  DEVICE void load(const Word16* from, Word16& to) {
    asm("ld.global.nc.v2.u64 {%0, %1}, [%2];" : "=l"(to.low), "=l"(to.high) : "l"(from));
  }
  DEVICE void load(const u64* from, u64& to) {
    asm("ld.global.nc.u64 %0, [%1];" : "=l"(to) : "l"(from));
  }
  DEVICE void load(const u32* from, u32& to) {
    asm("ld.global.nc.u32 %0, [%1];" : "=r"(to) : "l"(from));
  }
};

LOAD_HINT(plain, "ld.global");
LOAD_HINT(ca, "ld.global.ca");
LOAD_HINT(cg, "ld.global.cg");
LOAD_HINT(cs, "ld.global.cs");
LOAD_HINT(lu, "ld.global.lu");
LOAD_HINT(cv, "ld.global.cv");
using streaming = cs;
using past_first_cache = cg;
} // namespace load_hint

namespace store_hint {
STORE_HINT(plain, "st.global");
STORE_HINT(wb, "st.global.wb");
STORE_HINT(cg, "st.global.cg");
STORE_HINT(cs, "st.global.cs");
STORE_HINT(wt, "st.global.wt");
using streaming = cs;
} // namespace store_hint
