#pragma once

// The prelude of every GPU kernel: all that differs between CUDA and HIP lies behind it.

#include "common/types.hpp"

#ifdef __HIP__
#include "common/gpu_amd.hpp"
#else
#include "common/gpu_nvidia.hpp"
/// The second argument of __launch_bounds__, for `blocks` that are to share a multiprocessor.
#define RESIDENT_BLOCKS(blocks, threads) (blocks)
#endif

#define KERNEL extern "C" __global__

#ifndef DYNAMIC_SHARED
/// Declares `name` as the shared memory whose size the launch gives, aligned to 16 bytes.
#define DYNAMIC_SHARED(name) extern __shared__ Word16 name[]
#endif

template <class To, class From>
DEVICE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "bit_cast keeps the size");
  To to;
  copy_bytes(&to, &from, sizeof(To));
  return to;
}

/// Returns the value that the thread `distance` lanes up holds. Every lane of the warp must call
/// it.
template <class T>
DEVICE T shuffle_down(const T& value, int distance) {
  if constexpr (sizeof(T) == 4) {
    return bit_cast<T>(shuffle_word_down(bit_cast<u32>(value), distance));
  } else if constexpr (is_floating<T>) {
    return bit_cast<T>(shuffle_down(bit_cast<u64>(value), distance));
  } else {
    // The value moves in halves and by shifts, since copying 16 bytes would send them through local
    // memory.
    using Half = Select<sizeof(T) == 8, u32, u64>;
    constexpr u32 bits = 8 * sizeof(Half);
    const T high = shuffle_down(static_cast<Half>(value >> bits), distance);
    return (high << bits) | shuffle_down(static_cast<Half>(value), distance);
  }
}

/// Returns the value that the thread `distance` lanes down holds. It may have up to 8 bytes.
template <class T>
DEVICE T shuffle_up(const T& value, int distance) {
  if constexpr (sizeof(T) == 4) {
    return bit_cast<T>(shuffle_word_up(bit_cast<u32>(value), distance));
  } else {
    const auto bits = bit_cast<u64>(value);
    const u64 high = shuffle_word_up(static_cast<u32>(bits >> 32U), distance);
    return bit_cast<T>((high << 32U) | shuffle_word_up(static_cast<u32>(bits), distance));
  }
}

/// Returns the sum over `lanes` neighbouring lanes. It is valid in the first of them.
template <int lanes, class T>
DEVICE T lane_sum(T value) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    value += shuffle_down(value, distance);
  }
  return value;
}

/// Returns the sum over a block of `threads`. It is valid in thread 0. Every thread must call it.
template <int threads, class T>
DEVICE T block_sum(T value, int thread) {
  // A block that ends in a partial warp cannot shuffle, and adds through shared memory alone.
  constexpr int group = threads % warp_size == 0 ? warp_size : 1;
  __shared__ T partial[threads / group];
  value = lane_sum<group>(value);
  if (thread % group == 0) {
    partial[thread / group] = value;
  }
  __syncthreads();
  value = 0;
  if (thread < group) {
    for (int index = thread; index < threads / group; index += group) {
      value += partial[index];
    }
    value = lane_sum<group>(value);
  }
  return value;
}
