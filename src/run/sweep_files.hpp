#pragma once

#include "gbench/benchmark.hpp"
#include "results/outputs.hpp"

#include <map>
#include <set>

namespace gbench {

/// Returns the file that Case::save writes to.
fs::path saved_file(const Plan& plan);

/// The files that a sweep's points read and write, gathered before any is touched.
class SweepFiles {
public:
  explicit SweepFiles(const std::vector<Destination>& destinations);

  /// Throws UsageError if something would be overwritten, and FileError if it cannot be written.
  void add(const Plan& plan);

  /// Opens every file that is written, and changes none. Throws FileError if another run has
  /// one, or if a result file no longer has its size in `earlier_bytes`.
  void lock(OutputFiles& files, const std::map<fs::path, std::uintmax_t>& earlier_bytes) const;

private:
  struct Saved {
    fs::path path;
    /// The problem whose answer the file holds.
    std::string problem;
  };

  /// The keys of all three come from file_identity.
  std::map<std::string, fs::path> results_;
  std::set<std::string> inputs_;
  std::map<std::string, Saved> saved_;
};

} // namespace gbench
