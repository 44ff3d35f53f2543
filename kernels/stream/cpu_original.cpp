// STREAM by McCalpin's rules: one plain parallel loop a kernel, and the rest left to the compiler.

#include "common/cpu.hpp"
#include "stream/operations.hpp"

template <Operation op>
static void run(const StreamArguments& arguments) {
  T* __restrict a = static_cast<T*>(arguments.a);
  const T* __restrict b = static_cast<const T*>(arguments.b);
  const T* __restrict c = static_cast<const T*>(arguments.c);
  const u64 size = arguments.size;
  if constexpr (reduces<op>) {
    Sum total = 0;
#pragma omp parallel
    {
      const Share share = thread_share(size, 1);
      Sum sum = 0;
#pragma omp simd reduction(+ : sum)
      for (u64 i = share.begin; i < share.end; ++i) {
        sum += apply_at<op>(a, b, c, i);
      }
#pragma omp critical
      total += sum;
    }
    *static_cast<Sum*>(arguments.sum) = total;
  } else {
#pragma omp parallel for schedule(static)
    for (u64 i = 0; i < size; ++i) {
      a[i] = apply_at<op>(a, b, c, i);
    }
  }
}

#define DEFINE_KERNEL(name)                                                                        \
  KERNEL void stream_##name(const StreamArguments* arguments) {                                    \
    run<Operation::name>(*arguments);                                                              \
  }
FOR_EACH_OPERATION(DEFINE_KERNEL)
