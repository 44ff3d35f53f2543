#pragma once

#include "backends/compile/compiler.hpp"

#include <cstdint>

namespace gbench {

/// $XDG_CACHE_HOME/gbench, or ~/.cache/gbench.
fs::path cache_folder();

/// The compiled program, from the cache or put into it. Throws PointFailure.
fs::path compile_cached(const Program& program, const Point& point, const Compiler& compiler);

struct CacheContent {
  std::int64_t files = 0;
  std::int64_t bytes = 0;
};

CacheContent inspect_cache();
void clear_cache();

} // namespace gbench
