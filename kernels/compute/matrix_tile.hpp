#pragma once

// Both matrix kernels handle their results with this code. Constant: TYPE, an OperandType.

#include "common/gpu.hpp"
#include "compute/arguments.hpp"

enum class OperandType : u8 { float64, tf32, float16, bfloat16, float8, int8 };
constexpr OperandType operand_type = OperandType::TYPE;

/// The bits of an element of the product, or of as much of an operand as one register holds.
using Word = Select<operand_type == OperandType::float64, u64, u32>;

/// A warp has 16 rows of the product. Of each 8 columns a thread holds four elements: two
/// neighbours in this row, and the two that lie 8 rows further down.
DEVICE u32 own_row() {
  return (threadIdx.x % group_threads / 32 * 16) + (threadIdx.x % 32 / 4);
}

template <u32 count>
DEVICE u32 sum_of_words(const Word (&sums)[count]) {
  u32 total = 0;
#pragma unroll
  for (const u64 sum : sums) {
    total += static_cast<u32>(sum + (sum >> 32U));
  }
  return total;
}

template <u32 count>
DEVICE void store_results(const MatrixArguments& arguments, const Word (&sums)[count],
                          u32 checksum) {
  const u32 thread = (blockIdx.x * blockDim.x) + threadIdx.x;
  arguments.checksums[thread] += 1 + checksum;
  if (thread / group_threads == arguments.storing_group) {
    constexpr u32 columns = 2 * count;
    Word* const first =
        static_cast<Word*>(arguments.product) + ((own_row() * columns) + (2 * (threadIdx.x % 4)));
#pragma unroll
    for (u32 n = 0; n < count; ++n) {
      first[(n % 4 / 2 * 8 * columns) + (n / 4 * 8) + (n % 2)] = sums[n];
    }
  }
}
