#pragma once

#include "backends/backend.hpp"
#include "backends/python/interpreter.hpp"

namespace gbench::python {

/// Adds Python kernels to the CPU, whose own kernels fill and verify the memory that they share.
/// Launches are queued, as on a GPU, and the worker runs and times a whole queue.
std::unique_ptr<OpenDevice> make_device(std::unique_ptr<OpenDevice> cpu,
                                        std::shared_ptr<Interpreter> worker, Point point,
                                        std::uint64_t eviction_bytes);

} // namespace gbench::python
