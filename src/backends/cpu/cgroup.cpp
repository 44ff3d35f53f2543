#include "backends/cpu/cgroup.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>

namespace gbench {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

/// Returns the folders of this process's group and of all above it, in both versions of cgroups.
std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // The fields are the hierarchy, the controllers and the path, which may itself hold colons.
    const Names fields = split(line, ':');
    if (fields.size() < 3 ||
        (!fields[1].empty() && std::ranges::count(split(fields[1], ','), controller) == 0)) {
      continue;
    }
    const fs::path mount = root / "sys/fs/cgroup";
    fs::path group = fs::path(join({fields.begin() + 2, fields.end()}, ":")).relative_path();
    for (;; group = group.parent_path()) {
      folders.push_back(mount / fields[1] / group);
      if (contains(fields[1], ",")) {
        folders.push_back(mount / controller / group);
      }
      if (group.empty()) {
        break;
      }
    }
  }
  return folders;
}

/// The kernel frees page cache before it refuses memory, whether the pages were used lately or not.
std::uint64_t unreclaimable_bytes(const fs::path& group) {
  const std::optional<std::uint64_t> version_2 = read_number(group / "memory.current");
  std::uint64_t used =
      version_2 ? *version_2 : read_number(group / "memory.usage_in_bytes").value_or(0);
  const std::string prefix = version_2 ? "" : "total_";
  for (const char* kind : {"active_file", "inactive_file", "slab_reclaimable"}) {
    used -= std::min(used, read_number(group / "memory.stat", prefix + kind).value_or(0));
  }
  return used;
}

} // namespace

std::uint64_t cgroup_free_memory(const fs::path& root) {
  std::uint64_t room = unlimited;
  for (const fs::path& group : cgroup_folders(root, "memory")) {
    // Beyond memory.high a process is not killed, but slowed down.
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      if (const std::optional<std::uint64_t> limit = read_number(group / file)) {
        room = std::min(room, *limit - std::min(*limit, unreclaimable_bytes(group)));
      }
    }
  }
  return room;
}

double cgroup_processor_quota(const fs::path& root) {
  double cores = HUGE_VAL;
  for (const fs::path& group : cgroup_folders(root, "cpu")) {
    double quota = 0;
    double period = 0;
    const bool is_read = std::ifstream(group / "cpu.max") >> quota >> period ||
                         (std::ifstream(group / "cpu.cfs_quota_us") >> quota &&
                          std::ifstream(group / "cpu.cfs_period_us") >> period);
    // Where there is no quota, version 2 says "max" and version 1 says -1.
    if (is_read && quota > 0 && period > 0) {
      cores = std::min(cores, quota / period);
    }
  }
  return cores;
}

std::optional<std::uint64_t> read_number(const fs::path& path, const std::string& key) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  std::uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

} // namespace gbench
