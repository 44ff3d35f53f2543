// This file replaces cupti.cpp if the toolkit has no cupti_range_profiler.h.

#include "backends/cuda/cupti.hpp"

namespace gbench::cuda {

std::unique_ptr<CounterReader> make_cupti_reader(int /*id*/, CUcontext /*context*/,
                                                 const Names& /*metrics*/) {
  throw NoCounters("this gbench was built without CUPTI's range profiler; build it with CUDA 12.6 "
                   "or later");
}

} // namespace gbench::cuda
