#include "suite/conditions.hpp"

#include "backends/cpu/topology.hpp"
#include "base/launcher.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <unistd.h>

namespace gbench::suite {
namespace {

std::string slow_governor(const fs::path& system) {
  std::error_code absent;
  for (const auto& policy : fs::directory_iterator(system / "devices/system/cpu/cpufreq", absent)) {
    std::string governor;
    std::ifstream(policy.path() / "scaling_governor") >> governor;
    if (!governor.empty() && governor != "performance" && governor != "userspace") {
      return governor;
    }
  }
  return "";
}

/// In cores; infinite where the cgroup sets none.
double processor_quota(const fs::path& system) {
  double quota = 0;
  double period = 0;
  return std::ifstream(system / "fs/cgroup/cpu.max") >> quota >> period ? quota / period : HUGE_VAL;
}

/// gbench's worker is one of them. In a container their ids mean nothing, so they are only counted.
std::size_t listed_processes(const DeviceInfo& gpu) {
  if (gpu.backend != "cuda" || find_program("nvidia-smi").empty()) {
    return 0;
  }
  const Outcome list = run_process(
      {"nvidia-smi", "--id=" + gpu.address, "--query-compute-apps=pid", "--format=csv,noheader"});
  return list.status == 0 ? split(trim(list.output), '\n').size() : 0;
}

} // namespace

Names cpu_warnings(std::int64_t threads, const fs::path& system) {
  Names warnings;
  if (lower(trim(environment("OMP_PROC_BIND"))) == "false") {
    warnings.emplace_back("OMP_PROC_BIND=false leaves the threads unpinned; unset it");
  }
  const int places = topology().hardware_threads();
  const double quota = processor_quota(system);
  if (threads > places) {
    warnings.push_back(fmt::format("{} threads oversubscribe the {} hardware threads that gbench "
                                   "may use; lower --threads or OMP_NUM_THREADS",
                                   threads, places));
  } else if (static_cast<double>(threads) > quota) {
    warnings.push_back(fmt::format("{} threads oversubscribe the container's quota of {:g} cores; "
                                   "lower --threads, or raise the quota",
                                   threads, quota));
  }
  const Rank rank = launcher_rank().value_or(Rank{});
  if (rank.local_count * threads > sysconf(_SC_NPROCESSORS_ONLN) && rank.local_count > 1) {
    warnings.push_back(fmt::format("{} ranks of {} threads oversubscribe this host; bind each rank "
                                   "to cores of its own, or pass --only gpu",
                                   rank.local_count, threads));
  }
  if (const std::string governor = slow_governor(system); !governor.empty()) {
    warnings.push_back(fmt::format("the CPU's governor is {}, which lowers clocks to save power; "
                                   "run `cpupower frequency-set -g performance`",
                                   governor));
  }
  return warnings;
}

Names gpu_warnings(const DeviceInfo& gpu) {
  // More than the worker's own context takes.
  constexpr std::uint64_t own_bytes = std::uint64_t{1} << 30;
  const bool is_broken = gpu.free_memory_bytes == 0;
  if (is_broken ||
      (gpu.free_memory_bytes + own_bytes >= gpu.memory_bytes && listed_processes(gpu) <= 1)) {
    return {};
  }
  return {fmt::format("another process is using GPU {}; find it with {} and stop it, or choose "
                      "another with --device",
                      gpu.id, gpu.backend == "cuda" ? "nvidia-smi" : "rocm-smi --showpids")};
}

} // namespace gbench::suite
