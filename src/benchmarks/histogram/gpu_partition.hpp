#pragma once

// The host's side of kernels/histogram/gpu_buckets.cu.

#include "benchmarks/histogram/binning.hpp"

namespace gbench::histogram {

namespace option {
extern const Flag partition;
extern const Integer buckets;
extern const Integer chunk_size;
} // namespace option

/// Queues histogram_prepare. It may start beside the kernel before it, if that is of the same call.
using Prepare = std::function<void(bool follows_own_kernel)>;

struct Partition {
  /// Completes the arguments, and queues all that comes before histogram_count.
  using Call = std::function<void(HistogramArguments&, const Prepare&)>;

  Program program;
  std::uint64_t scratch_bytes;
  std::function<Call(Device&, const Buffer& scratch)> load;
};

bool is_large_enough_to_partition(const Problem& problem);

/// `is_cached`: the private counts are a cache. `has_global_table`: the table is too large for
/// shared memory. Needs the point's table.
void choose_partition(Point& point, const Problem& problem, const DeviceInfo& device,
                      bool is_cached, bool has_global_table);

/// Nothing without the option.
std::optional<Partition> partition_of(const Point& point);

} // namespace gbench::histogram
