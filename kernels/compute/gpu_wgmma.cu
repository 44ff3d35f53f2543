// Groups of four warps multiply matrices in shared memory, with Hopper's wgmma.

#include "compute/matrix_tile.hpp"
#include "compute/wgmma_instructions.hpp"

constexpr u32 rows = a_rows + wgmma_b_rows;
constexpr u32 row_pieces = row_bytes / sizeof(Word16);
/// Eight rows are swizzled together.
constexpr u32 swizzle_bytes = 8 * row_bytes;
/// The cycles that one product takes on the tensor cores.
constexpr u64 step_cycles = 128;

/// Describes a matrix with rows of 128 bytes and the 128-byte swizzle. Addresses and strides count
/// 16 bytes.
DEVICE u64 descriptor(u32 address) {
  constexpr u64 unused_leading_stride = u64{1} << 16U;
  constexpr u64 stride_of_eight_rows = u64{swizzle_bytes / 16} << 32U;
  constexpr u64 swizzle = u64{1} << 62U;
  return ((address & 0x3FFFFU) / 16) | unused_leading_stride | stride_of_eight_rows | swizzle;
}

KERNEL void __launch_bounds__(3 * group_threads) matrix_rounds(MatrixArguments arguments) {
  __shared__ __attribute__((aligned(swizzle_bytes))) Word16 operands[rows * row_pieces];
  stamp_clocks(arguments.clocks->start);
#pragma unroll 5
  for (u32 piece = threadIdx.x; piece < rows * row_pieces; piece += blockDim.x) {
    operands[piece ^ (piece / row_pieces % 8)] =
        reinterpret_cast<const Word16*>(arguments.operands)[piece];
  }
  publish_shared_memory();
  __syncthreads();

  // The groups start at different times. One then keeps the tensor cores busy while another adds up
  // its checksum.
  const u64 delay = (threadIdx.x / group_threads) * (round_steps * step_cycles / 2);
  for (const u64 start = core_cycles(); ((core_cycles() - start) & core_cycle_mask) < delay;) {
  }
  wait_for_warp();

  const u64 a = descriptor(shared_address(operands));
  const u64 b = descriptor(shared_address(operands) + (a_rows * row_bytes));
  u32 sums[wgmma_sums] = {};
  u32 checksum = 0;
#pragma unroll 1
  for (u32 left = arguments.rounds; left > 0; --left) {
    begin_products();
#pragma unroll
    for (u32 step = 0; step < round_steps; ++step) {
      const u32 offset = step * step_bytes % row_bytes / 16;
      start_product(sums, a + offset, b + offset, step);
    }
    await_products(sums);
    checksum += sum_of_words(sums);
  }
  store_results(arguments, sums, checksum);
  stamp_clocks(arguments.clocks->end);
}
