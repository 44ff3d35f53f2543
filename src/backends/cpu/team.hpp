#pragma once

#include "backends/cpu/topology.hpp"
#include "backends/warning.hpp"
#include "base/shared_library.hpp"

#include <functional>
#include <optional>

namespace gbench {

/// The OpenMP threads that run a point's kernels.
///
/// gbench links no OpenMP runtime itself. It reaches the threads through the loaded kernel, so
/// that libgomp and libomp never meet in one kernel and the team that is checked is the one timed.
class Team {
public:
  /// With a NUMA node the threads are pinned to its cores, whatever the environment asks for.
  Team(int threads, std::optional<int> node);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() { release_main_thread(); }

  /// Sizes and pins the library's team. Throws PointFailure if it comes out another size.
  void adopt(const SharedLibrary& library);

  /// OpenMP runtimes and Python inherit the main thread's affinity, and must not start on
  /// its one core.
  void release_main_thread() const { topology().set_affinity(process_affinity_); }

  /// Calls `task` with each thread's number, and returns how many threads there were.
  int run(std::function<void(int thread)> task) const;

  /// Looks where the threads really are, and warns if some have to share a CPU needlessly.
  [[nodiscard]] Warnings placement_warnings() const;

  [[nodiscard]] int size() const { return threads_; }

private:
  using Entry = int (*)(int threads, void (*task)(void*, int), void* context);

  [[nodiscard]] std::vector<Topology::Affinity> affinities() const;
  [[nodiscard]] bool is_placed_by_runtime(const SharedLibrary& library) const;

  int threads_;
  std::optional<Topology> node_;
  Topology::Affinity process_affinity_;
  std::optional<SharedLibrary> library_;
  Entry entry_ = nullptr;
};

bool user_forbids_pinning();

/// Returns OMP_NUM_THREADS, or else one thread for each core. Ranks that are not bound share the
/// cores out. Throws InvalidPoint.
int default_thread_count();

} // namespace gbench
