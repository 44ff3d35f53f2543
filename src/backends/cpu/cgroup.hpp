#pragma once

// The limits that a container or a batch system has put on this process. A limit may sit on any
// group above ours: Slurm puts it on the job, and not on the task.

#include "base/files.hpp"

#include <cstdint>
#include <optional>

namespace gbench {

/// Returns the bytes that can still be allocated. Both functions read /proc and /sys below `root`.
std::uint64_t cgroup_free_memory(const fs::path& root);

/// Returns the quota in cores, or infinity if there is none.
double cgroup_processor_quota(const fs::path& root);

/// Reads a file of the kernel, and returns the number after the word `key`, or with no key the
/// first word.
std::optional<std::uint64_t> read_number(const fs::path& path, const std::string& key = "");

} // namespace gbench
