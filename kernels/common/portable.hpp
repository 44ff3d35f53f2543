#pragma once

// Plain parallel loops that compile for the CPU and for GPUs alike.

#if defined(__CUDACC__) || defined(__CUDA__) || defined(__HIP__)
#include "common/gpu.hpp"

#define PORTABLE_ON_GPU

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

/// A worker is a GPU's block or a CPU's thread. Atomics of different workers are best kept apart.
DEVICE u32 worker_index() {
  return blockIdx.x;
}

template <class T>
DEVICE void atomic_add(T* address, T value) {
  atomicAdd(address, value);
}

DEVICE void atomic_min(u64* address, u64 value) {
  atomicMin(address, value);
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

DEVICE u32 worker_index() {
  return static_cast<u32>(omp_get_thread_num());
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

template <class To, class From>
DEVICE To bit_cast(const From& from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

#endif

/// Returns well-mixed bits for each index of each seed. 32-bit products keep it fast in vectors and
/// on GPUs; the mixing constants are those of MurmurHash3.
DEVICE u32 random_bits(u64 seed, u64 index) {
  const auto key = static_cast<u32>((seed * 0x9E3779B97F4A7C15ULL) >> 32U);
  u32 bits = static_cast<u32>(index) + key;
  bits = (bits ^ (bits >> 16U)) * 0x85EBCA6BU;
  bits += static_cast<u32>(index >> 32U);
  bits = (bits ^ (bits >> 13U)) * 0xC2B2AE35U;
  return bits ^ (bits >> 16U);
}
