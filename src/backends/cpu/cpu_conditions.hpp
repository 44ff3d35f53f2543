#pragma once

#include "backends/warning.hpp"
#include "base/files.hpp"

namespace gbench {

/// Returns what will disturb the times of that many threads, as far as it is known before they
/// start. Reads /proc and /sys below `root`.
Warnings cpu_warnings(std::int64_t threads, const fs::path& root = "/");

} // namespace gbench
