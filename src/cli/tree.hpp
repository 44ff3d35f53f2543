#pragma once

// The command tree, which is the catalogue's paths.

#include "benchmarks/catalogue.hpp"
#include "run/job.hpp"

namespace gbench {

using Benchmarks = std::vector<const Benchmark*>;

Benchmarks benchmarks_below(const Catalogue& catalogue, const Names& path);

/// The words that may follow the path, in the catalogue's order.
Names children_of(const Catalogue& catalogue, const Names& path);

/// A line of help for a path, or for one of the words that may follow it.
std::string summary_of(const Catalogue& catalogue, const Names& path);
std::string summary_of(const Catalogue& catalogue, Names path, const std::string& child);

/// A typed path: a benchmark or a group, and perhaps the word `all`.
struct Path {
  Names words;
  bool all = false;
};

/// Reads the words before the first option. Throws UsageError, suggesting the nearest command.
Path read_path(const Catalogue& catalogue, const Names& words, const Names& other_commands);

/// What a path runs on this machine.
struct Selection {
  Benchmarks benchmarks;
  /// This tells the user on stderr what gbench chose where the path left it open.
  std::string note;
};

Selection select(const Catalogue& catalogue, const Path& path, const Settings& settings,
                 Machine& machine);

} // namespace gbench
