// STREAM in explicit vectors.
// Constants: ELEMENT, VECTOR_SIZE, UNROLL, STREAMS, PREFETCH_BYTES, STREAMING_STORES.

#include "common/cpu_vector.hpp"
#include "stream/operations.hpp"

using V = Vector<T, VECTOR_SIZE>;

constexpr u64 cache_line = 64;
constexpr u64 lanes = VECTOR_SIZE;
constexpr u64 step = lanes * UNROLL;
/// Threads meet at whole cache lines, which also keeps every vector of a aligned.
constexpr u64 granule = sizeof(V) > cache_line ? lanes : cache_line / sizeof(T);

struct Arrays {
  T* a;
  const T* b;
  const T* c;

  explicit Arrays(const StreamArguments& arguments)
      : a(static_cast<T*>(arguments.a)), b(static_cast<const T*>(arguments.b)),
        c(static_cast<const T*>(arguments.c)) {}
};

template <bool wanted>
DEVICE V load_if(const T* array, u64 i) {
  if constexpr (wanted) {
    return load_vector<V>(array + i);
  }
  return V{};
}

/// Prefetches into L2, since the hardware's own prefetcher stops at each 4 KiB boundary.
template <bool wanted>
DEVICE void prefetch_if(const T* array, u64 i) {
  if constexpr (wanted && PREFETCH_BYTES > 0) {
    for (u64 offset = 0; offset < step * sizeof(T); offset += cache_line) {
      __builtin_prefetch(reinterpret_cast<const char*>(array + i) + PREFETCH_BYTES + offset, 0, 2);
    }
  }
}

/// Cuts the share into STREAMS runs and advances them together, which keeps more of the hardware's
/// prefetch streams and more DRAM banks busy. Returns where the whole steps end.
template <Operation op, class Visit>
DEVICE u64 walk(const Arrays& arrays, Share share, Visit visit) {
  constexpr u64 whole = step * (granule / lanes);
  u64 wholes = (share.end - share.begin) / (whole * STREAMS);
  if (STREAMS > 1 && wholes > 1024) {
    // Runs a power of two apart would compete for the same cache sets.
    wholes -= (wholes - 5) % 64;
  }
  const u64 run = wholes * whole;
  for (u64 i = share.begin; i < share.begin + run; i += step) {
#pragma GCC unroll 16
    for (u64 stream = 0; stream < STREAMS; ++stream) {
      const u64 first = i + (stream * run);
      prefetch_if<reads_a<op>>(arrays.a, first);
      prefetch_if<reads_b<op>>(arrays.b, first);
      prefetch_if<reads_c<op>>(arrays.c, first);
#pragma GCC unroll 64
      for (u64 slot = 0; slot < UNROLL; ++slot) {
        visit(first + (slot * lanes), slot);
      }
    }
  }
  u64 i = share.begin + (run * STREAMS);
  for (; i + lanes <= share.end; i += lanes) {
    visit(i, 0);
  }
  return i;
}

template <Operation op>
DEVICE void map(const Arrays arrays, Share share) {
  const u64 tail = walk<op>(arrays, share, [&](u64 i, u64 /*slot*/) {
    const V result = apply<op>(load_if<reads_a<op>>(arrays.a, i), load_if<reads_b<op>>(arrays.b, i),
                               load_if<reads_c<op>>(arrays.c, i));
#if STREAMING_STORES
    stream_vector(arrays.a + i, result);
#else
    store_vector(arrays.a + i, result);
#endif
  });
  for (u64 i = tail; i < share.end; ++i) {
    arrays.a[i] = apply_at<op>(arrays.a, arrays.b, arrays.c, i);
  }
  if constexpr (STREAMING_STORES) {
    finish_streaming();
  }
}

/// Adds the terms of narrow integers in 32-bit lanes, one position within the lane at a time.
template <Operation op, class Wide>
DEVICE Wide widened_terms(const V& b, const V& c) {
  constexpr u32 mask = sizeof(T) == 1 ? 0xFFU : 0xFFFFU;
  Wide terms{};
  for (u32 shift = 0; shift < 32; shift += 8 * sizeof(T)) {
    const Wide left = (load_vector<Wide>(&b) >> shift) & mask;
    terms += op == Operation::dot ? left * ((load_vector<Wide>(&c) >> shift) & mask) : left;
  }
  return terms;
}

/// A vector of Terms, and whether a V can be reinterpreted as one.
constexpr bool packs_into_terms = sizeof(T) < sizeof(Term) && sizeof(V) >= sizeof(Term);
constexpr int term_lanes = packs_into_terms ? sizeof(V) / sizeof(Term) : VECTOR_SIZE;
using Terms = Vector<Term, term_lanes>;

template <Operation op>
DEVICE Terms terms_at(const Arrays& arrays, u64 i) {
  const V b = load_if<true>(arrays.b, i);
  const V c = load_if<reads_c<op>>(arrays.c, i);
  if constexpr (packs_into_terms) {
    return widened_terms<op, Select<reduces<op>, Terms, void>>(b, c);
  } else {
    using Same = Select<reduces<op>, Vector<Term, VECTOR_SIZE>, void>;
    return apply<op>(Same{}, __builtin_convertvector(b, Same), __builtin_convertvector(c, Same));
  }
}

template <Operation op>
DEVICE Sum reduce(const Arrays arrays, Share share) {
  // One accumulator a slot hides the latency of the addition.
  using Sums = Vector<Sum, term_lanes>;
  Terms terms[UNROLL] = {};
  Sums sums{};
  const auto flush = [&](u64 slot) {
    sums += __builtin_convertvector(terms[slot], Sums);
    terms[slot] = Terms{};
  };
  u64 turns = 0;
  const u64 tail = walk<op>(arrays, share, [&](u64 i, u64 slot) {
    turns += slot == 0 ? 1 : 0;
    terms[slot] += terms_at<op>(arrays, i);
    if (sizeof(Term) < sizeof(Sum) && turns % max_narrow_terms == 0) {
      flush(slot);
    }
  });
#pragma GCC unroll 64
  for (u64 slot = 0; slot < UNROLL; ++slot) {
    flush(slot);
  }
  Sum sum = 0;
  for (int lane = 0; lane < term_lanes; ++lane) {
    sum += sums[lane];
  }
  for (u64 i = tail; i < share.end; ++i) {
    sum += apply_at<op>(arrays.a, arrays.b, arrays.c, i);
  }
  return sum;
}

template <Operation op>
static void run(const StreamArguments& arguments) {
  if constexpr (reduces<op>) {
    Sum total = 0;
#pragma omp parallel
    {
      const Sum sum = reduce<op>(Arrays(arguments), thread_share(arguments.size, granule));
#pragma omp critical
      total += sum;
    }
    *static_cast<Sum*>(arguments.sum) = total;
  } else {
#pragma omp parallel
    map<op>(Arrays(arguments), thread_share(arguments.size, granule));
  }
}

#define DEFINE_KERNEL(name)                                                                        \
  KERNEL void stream_##name(const StreamArguments* arguments) {                                    \
    run<Operation::name>(*arguments);                                                              \
  }
FOR_EACH_OPERATION(DEFINE_KERNEL)
