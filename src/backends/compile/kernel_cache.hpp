#pragma once

#include "backends/compile/cache_folder.hpp"
#include "backends/compile/compiler.hpp"

#include <map>

namespace gbench {

/// The compiled program, from the cache or put into it. Throws PointFailure.
fs::path compile_cached(const Program& program, const Point& point, const Compiler& compiler);

/// Fills the cache with several programs at once. What fails is left for compile_cached to report.
class CompileBatch {
public:
  void add(const Program& program, const Point& point, const Compiler& compiler);
  void run(int threads);

private:
  std::map<std::string, std::pair<std::string, Compiler>> missing_;
};

} // namespace gbench
