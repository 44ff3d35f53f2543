#pragma once

// These verifiers know the right result of each of the eight kernels.

#include "benchmarks/stream/arrays.hpp"

namespace gbench::stream {

/// Launches the kernel with the arguments that it is given.
using LaunchWith = std::function<void(const StreamArguments&)>;
/// Gives the launch for arrays of that many elements.
using LaunchOfSize = std::function<LaunchWith(std::uint64_t size)>;

std::shared_ptr<Verifier> make_verifier(const Point& point, Device& device, const Traffic& kernel,
                                        std::shared_ptr<Arrays> arrays,
                                        const LaunchOfSize& launch_of_size);

} // namespace gbench::stream
