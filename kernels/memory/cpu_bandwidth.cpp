// Each thread goes over its own part of the working set again and again. Constant: VECTOR_BYTES.

#include "common/cpu_vector.hpp"
#include "memory/arguments.hpp"

constexpr u64 lanes = VECTOR_BYTES / 4;
constexpr u64 granule_vectors = granule_bytes / VECTOR_BYTES;
using Words = Vector<u32, lanes>;

/// Returns the calling thread's part, counted in vectors.
DEVICE Share own_part(const BandwidthArguments& arguments) {
  const auto part = static_cast<u64>(omp_get_thread_num());
  return {part_start(arguments.granules, arguments.parts, part) * granule_vectors,
          part_start(arguments.granules, arguments.parts, part + 1) * granule_vectors};
}

/// Keeps the compiler from merging one pass with the next.
DEVICE void end_pass() {
  asm volatile("" ::: "memory");
}

DEVICE void read_own_part(const BandwidthArguments& arguments) {
  constexpr u64 sum_count = 8;
  const Share part = own_part(arguments);
  const Words* const begin = reinterpret_cast<const Words*>(arguments.arrays[0]) + part.begin;
  const Words* const end = begin + (part.end - part.begin);
  Words sums[sum_count] = {};
  for (u32 left = arguments.passes; left > 0; --left) {
    for (const Words* granule = begin; granule != end; granule += granule_vectors) {
#pragma GCC unroll 32
      for (u64 n = 0; n < granule_vectors; ++n) {
        sums[n % sum_count] += granule[n];
      }
    }
    end_pass();
  }
  Words total{};
#pragma GCC unroll 8
  for (const Words& sum : sums) {
    total += sum;
  }
  for (u64 lane = 0; lane < lanes; ++lane) {
    arguments.checksums[omp_get_thread_num()] += total[lane];
  }
}

DEVICE void write_own_part(const BandwidthArguments& arguments) {
  const Share part = own_part(arguments);
  Words* const begin = reinterpret_cast<Words*>(arguments.arrays[0]) + part.begin;
  Words* const end = begin + (part.end - part.begin);
  Words first{};
  for (u64 lane = 0; lane < lanes; ++lane) {
    first[lane] =
        (static_cast<u32>((part.begin * lanes) + lane) * written_slope) + arguments.first_pass;
  }
  constexpr auto slope = static_cast<u32>(written_slope * lanes);
  const u64 granules = (part.end - part.begin) / granule_vectors;
  u64 read_back = 0;
  u32 checksum = 0;
  for (u32 left = arguments.passes; left > 0; --left, first += 1) {
    Words values = first;
    for (Words* granule = begin; granule != end; granule += granule_vectors) {
#pragma GCC unroll 32
      for (u64 n = 0; n < granule_vectors; ++n) {
        granule[n] = values + (static_cast<u32>(n) * slope);
      }
      values += static_cast<u32>(granule_vectors) * slope;
    }
    end_pass();
    checksum += begin[read_back * granule_vectors][0] - arguments.first_pass;
    read_back += read_back_step(granules);
    read_back -= read_back < granules ? 0 : granules;
  }
  arguments.checksums[omp_get_thread_num()] += checksum;
}

DEVICE void copy_own_part(const BandwidthArguments& arguments) {
  const Share part = own_part(arguments);
  for (u32 pass = 0; pass < arguments.passes; ++pass) {
    const u32 source = (arguments.first_pass + pass) % 2;
    const Words* from = reinterpret_cast<const Words*>(arguments.arrays[source]) + part.begin;
    Words* to = reinterpret_cast<Words*>(arguments.arrays[1 - source]) + part.begin;
    for (const Words* end = to + (part.end - part.begin); to != end;
         from += granule_vectors, to += granule_vectors) {
#pragma GCC unroll 32
      for (u64 n = 0; n < granule_vectors; ++n) {
        to[n] = from[n] + 1;
      }
    }
    end_pass();
  }
}

KERNEL void memory_read(const BandwidthArguments* arguments) {
#pragma omp parallel
  read_own_part(*arguments);
}

KERNEL void memory_write(const BandwidthArguments* arguments) {
#pragma omp parallel
  write_own_part(*arguments);
}

KERNEL void memory_copy(const BandwidthArguments* arguments) {
#pragma omp parallel
  copy_own_part(*arguments);
}
