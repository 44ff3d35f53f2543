#pragma once

#include "base/files.hpp"
#include "gbench/device.hpp"

namespace gbench {

/// Rounds up to whole huge pages. A mapping of reserved ones can be freed only if its length is a
/// multiple of their size, which need not be 2 MiB. Reads /proc below `root`.
std::size_t mapping_bytes(std::size_t bytes, HugePages pages, const fs::path& root = "/");

/// Allocates untouched pages, so that the first thread to write each one decides its NUMA node.
Buffer allocate_host(std::size_t bytes, HugePages pages);

/// Returns the size of the pages that hold most of what is written in the mapping around that
/// address, or 0 if the system does not say.
std::uint64_t host_page_bytes(const std::byte* memory);

std::uint64_t total_host_memory();

/// Returns the bytes that can be allocated without swapping or reaching a cgroup's limit. Reads
/// /proc and /sys below `root`.
std::uint64_t free_host_memory(const fs::path& root = "/");

} // namespace gbench
