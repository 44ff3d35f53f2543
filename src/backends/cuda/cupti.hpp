#pragma once

// Hardware counters through CUPTI's range profiler, which is loaded on first use.

#include "backends/counter_reader.hpp"

#include <cuda.h>

#include <memory>

namespace gbench::cuda {

/// Implements OpenDevice::counter_reader. The GPU is not touched until the counters are read.
std::unique_ptr<CounterReader> make_cupti_reader(int id, CUcontext context, const Names& metrics);

} // namespace gbench::cuda
