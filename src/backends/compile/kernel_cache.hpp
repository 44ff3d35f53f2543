#pragma once

#include "backends/compile/compiler.hpp"

#include <cstdint>

#include <map>

namespace gbench {

/// $XDG_CACHE_HOME/gbench, or ~/.cache/gbench.
fs::path cache_folder();

/// The compiled program, from the cache or put into it. Throws PointFailure.
fs::path compile_cached(const Program& program, const Point& point, const Compiler& compiler);

/// Fills the cache with several programs at once. What fails is left for compile_cached to report.
class CompileBatch {
public:
  void add(const Program& program, const Point& point, const Compiler& compiler);
  void run(int threads);

private:
  std::map<fs::path, std::pair<std::string, Compiler>> missing_;
};

struct CacheContent {
  std::int64_t files = 0;
  std::int64_t bytes = 0;
};

CacheContent inspect_cache();
void clear_cache();

} // namespace gbench
