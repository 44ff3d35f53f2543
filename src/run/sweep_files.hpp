#pragma once

#include "gbench/benchmark.hpp"
#include "results/outputs.hpp"

#include <map>
#include <set>

namespace gbench {

/// Where Case::save writes.
fs::path saved_file(const Plan& plan);

/// The files that a sweep's points read and write, gathered before any is touched.
class SweepFiles {
public:
  explicit SweepFiles(const std::vector<Destination>& destinations);

  /// Throws UsageError if something would be overwritten, and FileError if it cannot be written.
  void add(const Plan& plan);

private:
  std::set<fs::path> results_;
  std::set<fs::path> inputs_;
  /// For each saved file, the problem whose answer it holds.
  std::map<fs::path, std::string> saved_;
};

} // namespace gbench
