#pragma once

#include "gbench/device.hpp"

#include <cstdint>
#include <optional>

namespace gbench {

/// This process's place among those that a launcher started. A count is 0 where it is unknown.
struct Rank {
  std::int64_t number = 0;
  std::int64_t count = 0;
  /// The rank's number among the ranks on this host.
  std::int64_t local_number = 0;
  std::int64_t local_count = 0;
};

/// Reads the variables of the innermost launcher. Returns nothing outside a launcher, as in a batch
/// script. Throws UsageError for a value that is not a rank.
std::optional<Rank> launcher_rank();

/// Returns the memory that this process may take. The ranks of one host divide the CPU's memory
/// among them.
std::uint64_t available_bytes_for_rank(const DeviceInfo& device);

} // namespace gbench
