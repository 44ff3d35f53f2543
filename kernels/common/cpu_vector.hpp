#pragma once

// Explicit vectors. Arithmetic is the compiler's; only the streaming store needs an instruction by
// name, and spelling it out saves the half second that <immintrin.h> takes to compile.

#include "common/cpu.hpp"

template <class T, int lanes>
struct VectorOf {
  typedef T Type __attribute__((vector_size(sizeof(T) * lanes))); // NOLINT(modernize-use-using)
};

template <class T, int lanes>
using Vector = typename VectorOf<T, lanes>::Type;

/// The address need not be aligned.
template <class V, class T>
DEVICE V load_vector(const T* from) {
  V vector;
  __builtin_memcpy(&vector, from, sizeof(V));
  return vector;
}

template <class V, class T>
DEVICE void store_vector(T* to, const V& vector) {
  __builtin_memcpy(to, &vector, sizeof(V));
}

#if defined(__AVX512F__)
constexpr u64 widest_stream_bytes = 64;
#elif defined(__AVX__)
constexpr u64 widest_stream_bytes = 32;
#else
constexpr u64 widest_stream_bytes = 16;
#endif

/// Stores past the caches, so that the line is not read before it is written. `to` must be aligned,
/// and the thread must call finish_streaming before others read what it wrote.
template <class V, class T>
DEVICE void stream_vector(T* to, const V& vector) {
  using Bits = Vector<i64, sizeof(V) / sizeof(i64)>;
  const auto bits = load_vector<Bits>(&vector);
  Bits& destination = *reinterpret_cast<Bits*>(to);
#if defined(__AVX__)
  asm volatile("vmovntps %1, %0" : "=m"(destination) : "v"(bits));
#elif defined(__x86_64__)
  asm volatile("movntps %1, %0" : "=m"(destination) : "x"(bits));
#elif defined(__aarch64__)
  static_assert(sizeof(V) == 16, "NEON vectors are 16 bytes wide");
  asm volatile("stnp %d1, %d2, %0" : "=Q"(destination) : "w"(bits[0]), "w"(bits[1]));
#else
  static_assert(sizeof(V) == 0, "this architecture has no streaming store");
#endif
}

DEVICE void finish_streaming() {
#ifdef __x86_64__
  asm volatile("sfence" ::: "memory");
#else
  asm volatile("" ::: "memory");
#endif
}
