#pragma once

// For verifiers: plain parallel loops that compile for the CPU and for GPUs alike.

#if defined(__CUDACC__) || defined(__CUDA__) || defined(__HIP__)
#include "common/gpu.hpp"

/// Defines the entry point `name`, which calls `body(arguments)` on every thread.
#define ON_EVERY_THREAD(name, Arguments, body)                                                     \
  KERNEL void name(Arguments arguments) {                                                          \
    body(arguments);                                                                               \
  }

/// Calls `visit` with the calling thread's part of [0, size).
template <class Visit>
DEVICE void for_own_indices(u64 size, Visit visit) {
  const u64 threads = static_cast<u64>(gridDim.x) * blockDim.x;
  for (u64 i = (static_cast<u64>(blockIdx.x) * blockDim.x) + threadIdx.x; i < size; i += threads) {
    visit(i);
  }
}

template <class T>
DEVICE void atomic_add(T* address, T value) {
  atomicAdd(address, value);
}

DEVICE void atomic_min(u64* address, u64 value) {
  atomicMin(address, value);
}

DEVICE f64 not_a_number() {
  return bit_cast<f64>(~0ULL);
}

#else
#include "common/cpu.hpp"

#define ON_EVERY_THREAD(name, Arguments, body)                                                     \
  KERNEL void name(const Arguments* arguments) {                                                   \
    _Pragma("omp parallel") body(*arguments);                                                      \
  }

template <class Visit>
DEVICE void for_own_indices(u64 size, Visit visit) {
  const Share share = thread_share(size, 1);
  for (u64 i = share.begin; i < share.end; ++i) {
    visit(i);
  }
}

template <class T>
DEVICE void atomic_add(T* address, T value) {
#pragma omp atomic
  *address += value;
}

DEVICE void atomic_min(u64* address, u64 value) {
#pragma omp critical
  *address = value < *address ? value : *address;
}

DEVICE f64 not_a_number() {
  return __builtin_nan("");
}

#endif

/// 64 well-mixed bits for each index of each key. These are SplitMix64's constants.
DEVICE u64 random_bits(u64 key, u64 index) {
  u64 bits = key + (index * 0x9E3779B97F4A7C15ULL);
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31U);
}
