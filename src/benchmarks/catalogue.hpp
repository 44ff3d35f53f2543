#pragma once

#include "gbench/benchmark.hpp"

#include <map>
#include <string>
#include <vector>

namespace gbench {

struct Catalogue {
  std::vector<Benchmark> benchmarks;
  /// A line of help for each path that has benchmarks below it.
  std::map<std::string, std::string> groups;
};

const Catalogue& catalogue();

} // namespace gbench
