#include "backends/cpu/host_memory.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <limits>
#include <optional>
#include <sys/mman.h>
#include <unistd.h>

namespace gbench {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

/// The number after the word `key`, or with no key the first word. "max" is no number.
std::optional<std::uint64_t> read_number(const fs::path& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  std::uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* reclaimable;
};

constexpr CgroupFiles version_1{"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                "memory.usage_in_bytes", "total_inactive_file"};
constexpr CgroupFiles version_2{"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"};

/// A limit may sit on any group above ours; Slurm puts it on the job, not the task.
std::uint64_t room_in_cgroup(const fs::path& root, const CgroupFiles& files, fs::path group) {
  std::uint64_t room = unlimited;
  for (group = group.relative_path();; group = group.parent_path()) {
    const fs::path folder = root / files.mount / group;
    const std::uint64_t limit = read_number(folder / files.limit).value_or(unlimited);
    std::uint64_t used = read_number(folder / files.usage).value_or(0);
    used -= std::min(used, read_number(folder / "memory.stat", files.reclaimable).value_or(0));
    room = std::min(room, limit - std::min(limit, used));
    if (group.empty()) {
      return room;
    }
  }
}

} // namespace

Buffer allocate_host(std::size_t bytes, HugePages pages) {
  // One more huge page leaves room to start on a boundary.
  const std::size_t length = ((bytes + huge_page - 1) / huge_page + 1) * huge_page;
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (pages == HugePages::reserved ? MAP_HUGETLB : 0);
  void* mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (mapping == MAP_FAILED) {
    throw PointFailure(
        "cannot allocate {}: {}{}", human_bytes(static_cast<double>(bytes)), std::strerror(errno),
        pages == HugePages::reserved ? "; raise vm.nr_hugepages, or use --huge-pages transparent"
                                     : "");
  }
  madvise(mapping, length, pages == HugePages::none ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
  void* start = mapping;
  std::size_t space = length;
  std::align(huge_page, bytes, start, space);
  return {static_cast<std::byte*>(start), [=](std::byte*) { munmap(mapping, length); }};
}

std::uint64_t total_host_memory() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

std::uint64_t free_host_memory(const fs::path& root) {
  const auto kibibytes = read_number(root / "proc/meminfo", "MemAvailable:");
  std::uint64_t room = kibibytes ? *kibibytes * 1024 : total_host_memory();
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const Names fields = split(line, ':'); // hierarchy, controllers, path
    if (fields.size() == 3 && (fields[1].empty() || contains(fields[1], "memory"))) {
      room = std::min(room,
                      room_in_cgroup(root, fields[1].empty() ? version_2 : version_1, fields[2]));
    }
  }
  return room;
}

} // namespace gbench
