// OpenMP's ways of starting and joining work, around a body that does nothing, or waits.

#include "common/cpu.hpp"
#include "launch/busy_wait.hpp"

DEVICE void body(const WaitArguments& arguments) {
  // This keeps the compiler from removing a region that is empty.
  asm volatile("" ::: "memory");
  if (arguments.ticks > 0) {
    busy_wait(arguments.ticks);
  }
}

DEVICE void count_one(const WaitArguments& arguments) {
  __atomic_fetch_add(arguments.counter, 1, __ATOMIC_RELAXED);
}

DEVICE u64 counted_so_far(const WaitArguments& arguments) {
  return __atomic_load_n(arguments.counter, __ATOMIC_RELAXED);
}

/// Counts each thread.
template <bool counted>
static void run_parallel_region(const WaitArguments& arguments) {
#pragma omp parallel
  {
    body(arguments);
    if constexpr (counted) {
      count_one(arguments);
    }
  }
}

/// Counts each thread's arrival, unless some thread had yet to reach the barrier before.
template <bool counted>
static void run_barriers(const WaitArguments& arguments) {
#pragma omp parallel
  for (u64 barrier = 0; barrier < arguments.repeats; ++barrier) {
    body(arguments);
    if (counted && counted_so_far(arguments) >= barrier * static_cast<u64>(omp_get_num_threads())) {
      count_one(arguments);
    }
#pragma omp barrier
  }
}

/// A chain in which each task depends on the one before. Counts the tasks that ran in their turn.
template <bool counted>
static void run_task_graph(const WaitArguments& arguments) {
  [[maybe_unused]] char chain = 0;
  // This does not use `single`, since libgomp can leak the dependencies of tasks that a worker
  // thread has created.
#pragma omp parallel
#pragma omp master
  for (u64 task = 0; task < arguments.repeats; ++task) {
#pragma omp task depend(inout : chain) firstprivate(task) shared(arguments)
    {
      body(arguments);
      if (counted && counted_so_far(arguments) == task) {
        count_one(arguments);
      }
    }
  }
}

#define DEFINE_KERNEL(name)                                                                        \
  KERNEL void name(const WaitArguments* arguments) {                                               \
    run_##name<false>(*arguments);                                                                 \
  }                                                                                                \
  KERNEL void name##_counted(const WaitArguments* arguments) {                                     \
    run_##name<true>(*arguments);                                                                  \
  }

DEFINE_KERNEL(parallel_region)
DEFINE_KERNEL(barriers)
DEFINE_KERNEL(task_graph)
