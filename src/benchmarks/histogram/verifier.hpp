#pragma once

#include "benchmarks/histogram/reference.hpp"

namespace gbench::histogram {

/// Device memory that a call uses for its table, its private counts or its queues.
struct Scratch {
  Buffer memory;
  std::uint64_t bytes = 0;
};

std::shared_ptr<Verifier> make_verifier(const Point& point, Device& device,
                                        std::shared_ptr<Data> data, CountTolerance tolerance,
                                        std::vector<Scratch> scratch);

} // namespace gbench::histogram
