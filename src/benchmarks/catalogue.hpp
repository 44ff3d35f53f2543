#pragma once

#include "gbench/benchmark.hpp"

#include <map>
#include <string>
#include <vector>

namespace gbench {

struct Catalogue {
  std::vector<Benchmark> benchmarks;
  /// A line of help for paths that have benchmarks below them. A path without an entry takes that
  /// of its first benchmark.
  std::map<std::string, std::string> groups;
};

const Catalogue& catalogue();

} // namespace gbench
