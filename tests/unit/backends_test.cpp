#include "backends/compile/sources.hpp"
#include "backends/cpu/host_memory.hpp"
#include "backends/cpu/topology.hpp"
#include "base/process.hpp"
#include "gbench/options.hpp"
#include "support/catch.hpp"

#include <set>
#include <thread>

namespace gbench {
namespace {

void put(const fs::path& path, const std::string& content) {
  fs::create_directories(path.parent_path());
  write_file(path, content);
}

TEST_CASE("free memory respects the tightest cgroup above the process", "[backends]") {
  const TemporaryFolder root;
  put(root.path() / "proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n");
  CHECK(free_host_memory(root.path()) == 8000UL * 1024);

  SECTION("version 2") {
    put(root.path() / "proc/self/cgroup", "0::/job/task\n");
    put(root.path() / "sys/fs/cgroup/job/task/memory.max", "max\n");
    put(root.path() / "sys/fs/cgroup/job/memory.max", "5000\n");
    put(root.path() / "sys/fs/cgroup/job/memory.current", "3000\n");
    put(root.path() / "sys/fs/cgroup/job/memory.stat", "anon 2000\ninactive_file 1000\n");
    CHECK(free_host_memory(root.path()) == 3000);
  }
  SECTION("version 1") {
    put(root.path() / "proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n");
    put(root.path() / "sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
    put(root.path() / "sys/fs/cgroup/memory/job/memory.usage_in_bytes", "1000\n");
    CHECK(free_host_memory(root.path()) == 4000);
  }
}

TEST_CASE("each thread is pinned to a core of its own", "[backends]") {
  std::set<std::string> places;
  const int cores = topology().cores();
  for (int thread = 0; thread < cores; ++thread) {
    std::thread([&] {
      topology().pin(thread, cores);
      places.insert(topology().affinity());
    }).join();
  }
  CHECK(std::ssize(places) == cores);
  CHECK(join({places.begin(), places.end()}, " ").find_first_of(",-") == std::string::npos);
}

TEST_CASE("a header that an #if skipped is still there for the #else", "[backends]") {
  const TemporaryFolder folder;
  put(folder.path() / "a/main.cpp", "\xEF\xBB\xBF#if N == 1\r\n#include \"once.hpp\"\r\n#else\r\n"
                                    "#include \"a/once.hpp\"\r\n#endif\r\n#include \"once.hpp\"\r\n"
                                    "line __LINE__\r\n");
  put(folder.path() / "a/once.hpp", "#pragma once\nvalue N\n");
  Point point;
  point.set(options::kernel_dir, folder.path().string());
  const std::int64_t constant = GENERATE(1, 2);
  put(folder.path() / "whole.cpp", program_source({"a/main.cpp", {{"N", constant}}}, point));
  const Outcome expanded = run_process({"g++", "-E", "-P", folder.path() / "whole.cpp"});
  CHECK(split_words(expanded.output) == Names{"value", std::to_string(constant), "line", "7"});
}

} // namespace
} // namespace gbench
