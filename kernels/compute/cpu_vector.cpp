// Independent chains of multiply-adds in vector registers. Constants: ELEMENT, BITS (the unsigned
// type of its size), VECTOR_BYTES and CHAINS.

#include "common/cpu_vector.hpp"
#include "compute/arguments.hpp"

constexpr int lanes = VECTOR_BYTES / sizeof(ELEMENT);
using Lanes = Vector<ELEMENT, lanes>;

DEVICE Lanes step(Lanes x, Lanes c) {
  x = (x * (is_floating<ELEMENT> ? x : c)) + c;
  // This keeps the compiler from merging integer steps, and the chains in their registers.
#ifdef __aarch64__
  asm volatile("" : "+w"(x));
#else
  asm volatile("" : "+v"(x));
#endif
  return x;
}

DEVICE void run_own_chains(const VectorArguments& arguments) {
  const u32 first_lane = static_cast<u32>(omp_get_thread_num()) * lanes;
  const auto input_row = [&](int row) {
    Lanes values{};
    for (int lane = 0; lane < lanes; ++lane) {
      values[lane] = static_cast<const ELEMENT*>(
          arguments.inputs)[(row * chain_columns) + ((first_lane + lane) % chain_columns)];
    }
    return values;
  };
  const Lanes c = input_row(0);
  Lanes chains[CHAINS];
#pragma GCC unroll 32
  for (int chain = 0; chain < CHAINS; ++chain) {
    chains[chain] = input_row(1 + chain);
  }
  for (u32 left = arguments.steps; left > 0; left -= 2) {
#pragma GCC unroll 64
    for (int turn = 0; turn < 2 * CHAINS; ++turn) {
      chains[turn % CHAINS] = step(chains[turn % CHAINS], c);
    }
  }
  BITS ends[CHAINS][lanes];
#pragma GCC unroll 32
  for (int chain = 0; chain < CHAINS; ++chain) {
    // This stores a copy, since taking the address of a chain would keep it in memory.
    store_vector(ends[chain], Lanes{chains[chain]});
  }
  for (int lane = 0; lane < lanes; ++lane) {
    u32 checksum = 1;
    for (int chain = 0; chain < CHAINS; ++chain) {
      const u64 bits = ends[chain][lane];
      checksum += ((2 * chain) + 1) * static_cast<u32>(bits + (bits >> 32U));
    }
    arguments.checksums[first_lane + lane] += checksum;
  }
}

KERNEL void vector_chains(const VectorArguments* arguments) {
#pragma omp parallel
  run_own_chains(*arguments);
}
