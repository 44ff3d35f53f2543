// STREAM on CUDA and HIP. Each block takes one tile, and blocks walk memory in order: that keeps
// the addresses in flight close together, which is what DRAM rewards.
// Constants: ELEMENT, INDEX, AXIS, FOLD_AXIS, BLOCK_SIZE, VECTOR_SIZE, UNROLL, EXPLICIT_VECTORS,
// LAUNCH_BOUNDS, LOAD_HINT_NAME, STORE_HINT_NAME, PREFETCH_BYTES, DEPENDENT_LAUNCH.

#include "common/gpu_pack.hpp"
#include "stream/operations.hpp"

using Index = INDEX;
using Values = Pack<T, VECTOR_SIZE>;

constexpr Index row_size = Index{BLOCK_SIZE} * VECTOR_SIZE;
constexpr Index tile_size = row_size * UNROLL;
constexpr u64 access_bytes = sizeof(T) * (EXPLICIT_VECTORS ? VECTOR_SIZE : 1);

/// A grid that is too long for AXIS continues along FOLD_AXIS.
DEVICE u32 block_index() {
  return blockIdx.AXIS + (gridDim.AXIS * blockIdx.FOLD_AXIS);
}
DEVICE int thread_index() {
  return static_cast<int>(threadIdx.AXIS);
}

template <bool wanted>
DEVICE Values load_if(const void* array, Index i) {
  if constexpr (wanted) {
    return load_pack<load_hint::LOAD_HINT_NAME, VECTOR_SIZE, access_bytes>(
        static_cast<const T*>(array) + i);
  }
  return {};
}

/// Starts a later block's loads, so that DRAM sees them in order and that block finds them in L2.
template <Operation op>
DEVICE void prefetch_ahead(const StreamArguments& arguments, u64 tile) {
  constexpr u64 tile_bytes = tile_size * sizeof(T);
  const u64 ahead = tile + ((PREFETCH_BYTES + tile_bytes - 1) / tile_bytes);
  const auto prefetch_if = [&](bool wanted, const void* array) {
    if (wanted) {
      prefetch_block(static_cast<const T*>(array) + (ahead * tile_size), tile_bytes);
    }
  };
  if (PREFETCH_BYTES > 0 && thread_index() == 0 && ahead < arguments.size / tile_size) {
    prefetch_if(reads_a<op>, arguments.a);
    prefetch_if(reads_b<op>, arguments.b);
    prefetch_if(reads_c<op>, arguments.c);
  }
}

/// Visits the thread's packs of a whole tile, or its single elements of the last, partial one.
template <Operation op, class VisitPack, class VisitElement>
DEVICE void for_tile(const StreamArguments& arguments, Index tile, VisitPack visit_pack,
                     VisitElement visit_element) {
  const auto size = static_cast<Index>(arguments.size);
  const auto thread = static_cast<Index>(thread_index());
  if (tile < size / tile_size) {
    prefetch_ahead<op>(arguments, static_cast<u64>(tile));
    const Index first = (tile * tile_size) + (thread * VECTOR_SIZE);
    // All loads come before the first use, so that they are in flight together.
    Values a[UNROLL];
    Values b[UNROLL];
    Values c[UNROLL];
#pragma unroll
    for (Index row = 0; row < UNROLL; ++row) {
      a[row] = load_if<reads_a<op>>(arguments.a, first + (row * row_size));
      b[row] = load_if<reads_b<op>>(arguments.b, first + (row * row_size));
      c[row] = load_if<reads_c<op>>(arguments.c, first + (row * row_size));
    }
#pragma unroll
    for (Index row = 0; row < UNROLL; ++row) {
      visit_pack(first + (row * row_size), a[row], b[row], c[row]);
    }
  } else if (tile == size / tile_size) {
#pragma unroll 4
    for (Index i = thread; i < size % tile_size; i += BLOCK_SIZE) {
      const auto element = static_cast<u64>((tile * tile_size) + i);
      visit_element(element, apply_at<op>(static_cast<const T*>(arguments.a),
                                          static_cast<const T*>(arguments.b),
                                          static_cast<const T*>(arguments.c), element));
    }
  }
}

template <Operation op>
DEVICE void map(const StreamArguments& arguments) {
  T* output = static_cast<T*>(arguments.a);
  for_tile<op>(
      arguments, static_cast<Index>(block_index()),
      [&](Index i, const Values& a, const Values& b, const Values& c) {
        Values result;
#pragma unroll
        for (int lane = 0; lane < VECTOR_SIZE; ++lane) {
          result.lane[lane] = apply<op>(a.lane[lane], b.lane[lane], c.lane[lane]);
        }
        store_pack<store_hint::STORE_HINT_NAME, access_bytes>(output + i, result);
      },
      [&](u64 i, T result) { output[i] = result; });
}

/// The block that finishes last adds the partial sums of all, so one launch gives the result.
DEVICE void finish_reduction(const StreamArguments& arguments, Sum sum) {
  auto* finished = static_cast<u32*>(arguments.scratch);
  volatile Sum* partials = static_cast<Sum*>(arguments.scratch) + 1;
  const u32 blocks = gridDim.AXIS;
  __shared__ bool is_last;
  sum = block_sum<BLOCK_SIZE>(sum, thread_index());
  if (thread_index() == 0) {
    partials[block_index()] = sum;
    __threadfence();
    is_last = atomicAdd(finished, 1U) == blocks - 1;
    __threadfence();
  }
  __syncthreads();
  if (is_last) {
    sum = 0;
#pragma unroll 8
    for (auto block = static_cast<u32>(thread_index()); block < blocks; block += BLOCK_SIZE) {
      sum += partials[block];
    }
    sum = block_sum<BLOCK_SIZE>(sum, thread_index());
    if (thread_index() == 0) {
      *static_cast<Sum*>(arguments.sum) = sum;
      *finished = 0;
    }
  }
}

template <Operation op>
DEVICE void reduce(const StreamArguments& arguments) {
  const auto tiles = static_cast<Index>(arguments.tiles_per_block);
  Sum sum = 0;
  for (Index tile = 0; tile < tiles; ++tile) {
    for_tile<op>(
        arguments, (static_cast<Index>(block_index()) * tiles) + tile,
        [&](Index /*i*/, const Values& /*a*/, const Values& b, const Values& c) {
          Term terms = 0;
#pragma unroll
          for (int lane = 0; lane < VECTOR_SIZE; ++lane) {
            terms += apply<op, Term>(0, b.lane[lane], c.lane[lane]);
          }
          sum += terms;
        },
        [&](u64 /*i*/, Term term) { sum += term; });
  }
  finish_reduction(arguments, sum);
}

template <Operation op>
DEVICE void run(const StreamArguments& arguments) {
  if constexpr (DEPENDENT_LAUNCH) {
    overlap_with_neighbour_kernels();
  }
  if constexpr (reduces<op>) {
    reduce<op>(arguments);
  } else {
    map<op>(arguments);
  }
}

#if LAUNCH_BOUNDS
#define BOUNDS __launch_bounds__(BLOCK_SIZE)
#else
#define BOUNDS
#endif

#define DEFINE_KERNEL(name)                                                                        \
  KERNEL BOUNDS void stream_##name(StreamArguments arguments) {                                    \
    run<Operation::name>(arguments);                                                               \
  }
FOR_EACH_OPERATION(DEFINE_KERNEL)
