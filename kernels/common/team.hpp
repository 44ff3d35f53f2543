#pragma once

#include <omp.h>

/// Through this function gbench reaches this library's OpenMP threads, to count and pin them and to
/// evict their caches. It also sets the size of every later team.
extern "C" __attribute__((visibility("default"))) int
gbench_run_on_team(int threads, void (*task)(void*, int), void* context) {
  omp_set_dynamic(0);
  omp_set_num_threads(threads);
  int started = 0;
#pragma omp parallel reduction(+ : started)
  {
    task(context, omp_get_thread_num());
    started += 1;
  }
  return started;
}
