#pragma once

// These functions manage the folder in which compiled kernels are kept. Nothing that goes wrong
// there ends a run.

#include "base/files.hpp"

#include <cstdint>
#include <optional>

namespace gbench {

/// Returns $XDG_CACHE_HOME/gbench, or ~/.cache/gbench.
fs::path cache_folder();

/// Returns a hash of 32 hexadecimal digits.
std::string digest(std::string_view text);

/// Returns the file of that name, if it is there and undamaged.
std::optional<fs::path> find_cached(const std::string& name);

/// Puts a file into the cache, or else into a folder for this run alone. Throws FileError if
/// neither can be written.
fs::path store_cached(const std::string& name, const std::string& content);
/// Stores a text for people to read, in the same way as store_cached.
fs::path store_log(const std::string& name, const std::string& text);

struct CacheContent {
  std::int64_t files = 0;
  std::int64_t bytes = 0;
};

CacheContent inspect_cache();
void clear_cache();

} // namespace gbench
