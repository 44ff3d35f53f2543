#pragma once

#include "gbench/device.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct hwloc_topology;

namespace gbench {

/// The part of the machine that this process may run on.
class Topology {
public:
  Topology();

  [[nodiscard]] std::string model() const;
  [[nodiscard]] int packages() const;
  [[nodiscard]] int numa_nodes() const;
  [[nodiscard]] int cores() const;
  [[nodiscard]] int hardware_threads() const;
  /// Returns each level's size summed over all instances, from L1 data up to the last level.
  [[nodiscard]] std::vector<std::uint64_t> cache_bytes() const;
  /// Returns the first core's caches, with the number of instances of each level.
  [[nodiscard]] std::vector<CacheLevel> caches() const;
  [[nodiscard]] std::uint32_t line_bytes() const;

  /// All levels count for eviction, since a victim cache holds none of what those below it hold.
  [[nodiscard]] std::uint64_t total_cache_bytes() const;

  /// Pins the calling thread: spread evenly over the cores, then over their hardware threads. Each
  /// rank of a host starts at another place between two threads' cores, in case that they are not
  /// bound. `ranks` is 0 if it is unknown.
  void pin(int thread, int threads, int rank = 0, int ranks = 1) const;

  /// Where the calling thread may run.
  using Affinity = std::string;
  [[nodiscard]] Affinity affinity() const;
  void set_affinity(const Affinity& affinity) const;
  /// Counts the CPUs that are in any of the affinities.
  static int count_of(const std::vector<Affinity>& affinities);
  /// Counts the cores that have any of these CPUs.
  [[nodiscard]] int cores_among(const Affinity& cpus) const;
  /// Returns a topology of only the cores that have any of these CPUs. There must be at least one.
  [[nodiscard]] Topology within(const Affinity& cpus) const;

private:
  std::shared_ptr<hwloc_topology> topology_;
};

/// The topology is read on first use, which is before any thread is pinned.
const Topology& topology();

} // namespace gbench
