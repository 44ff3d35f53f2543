#pragma once

// The few names of CUDA C++ that the kernels use, for clang without the toolkit's headers.

#include "common/types.hpp"

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __popc __builtin_popcount
#define fma __builtin_fma
#define memcpy __builtin_memcpy

#include <__clang_cuda_builtin_vars.h>

static __device__ __forceinline__ void __threadfence() {
  __nvvm_membar_gl();
}

static __device__ __forceinline__ void __syncwarp() {
  __nvvm_bar_warp_sync(~0U);
}

static __device__ __forceinline__ u32 __shfl_down_sync(u32 lanes, u32 word, int distance) {
  return static_cast<u32>(__nvvm_shfl_sync_down_i32(lanes, static_cast<int>(word), distance, 31));
}

static __device__ __forceinline__ u32 __shfl_up_sync(u32 lanes, u32 word, int distance) {
  return static_cast<u32>(__nvvm_shfl_sync_up_i32(lanes, static_cast<int>(word), distance, 0));
}

static __device__ __forceinline__ u32 __shfl_sync(u32 lanes, u32 word, int lane) {
  return static_cast<u32>(__nvvm_shfl_sync_idx_i32(lanes, static_cast<int>(word), lane, 31));
}

template <class T>
static __device__ __forceinline__ T atomicAdd(T* address, T value) {
  return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}

template <class T>
static __device__ __forceinline__ T atomicMin(T* address, T value) {
  return __atomic_fetch_min(address, value, __ATOMIC_RELAXED);
}

static __device__ __forceinline__ u32 atomicOr(u32* address, u32 bits) {
  return __atomic_fetch_or(address, bits, __ATOMIC_RELAXED);
}

static __device__ __forceinline__ u32 atomicCAS(u32* address, u32 expected, u32 value) {
  return __sync_val_compare_and_swap(address, expected, value);
}
