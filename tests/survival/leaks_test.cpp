#include "support/catch.hpp"
#include "support/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace gbench::test {
namespace {

struct Holdings {
  std::int64_t kilobytes = 0;
  std::ptrdiff_t descriptors = 0;
  std::size_t mappings = 0;
  std::size_t kernel_files = 0;
};

Holdings holdings_of(pid_t process) {
  const fs::path folder = fmt::format("/proc/{}", process);
  const std::string status = read_file(folder / "status");
  const Names mappings = split(read_file(folder / "maps"), '\n');
  std::set<std::string> kernels;
  for (const std::string& mapping : mappings) {
    if (contains(mapping, "/cache/gbench/")) {
      kernels.insert(split(mapping, '/').back());
    }
  }
  return {std::stoll(status.substr(status.find("RssAnon:") + sizeof "RssAnon:")),
          std::distance(fs::directory_iterator(folder / "fd"), {}), mappings.size(),
          kernels.size()};
}

/// Of gbench and its workers together.
Holdings holdings_of_all(pid_t parent) {
  Holdings all = holdings_of(parent);
  for (const pid_t worker : children_of(parent)) {
    const Holdings own = holdings_of(worker);
    all = {all.kilobytes + own.kilobytes, all.descriptors + own.descriptors,
           all.mappings + own.mappings, all.kernel_files + own.kernel_files};
  }
  return all;
}

/// The holdings after `early` and `late` rows. The rows go through a small pipe, so gbench waits
/// within a few of them while it is looked at.
std::pair<Holdings, Holdings> holdings_during(const std::string& command, std::ptrdiff_t early,
                                              std::ptrdiff_t late) {
  Sandbox sandbox;
  REQUIRE(mkfifo(sandbox.path("pipe.csv").c_str(), 0600) == 0);
  const pid_t process = sandbox.start(command + " -o pipe.csv -o r.json --quiet");
  const Descriptor pipe(open(sandbox.path("pipe.csv").c_str(), O_RDONLY));
  fcntl(pipe.number(), F_SETPIPE_SZ, 4096);
  std::ptrdiff_t lines = 0;
  const auto read_until = [&](std::ptrdiff_t rows) {
    std::array<char, 512> text{};
    for (ssize_t size = 1; lines <= rows && size > 0;) {
      size = read(pipe.number(), text.data(), text.size());
      lines += std::count(text.begin(), text.begin() + std::max<ssize_t>(size, 0), '\n');
    }
    return lines > rows;
  };
  REQUIRE(read_until(early));
  const Holdings before = holdings_of_all(process);
  REQUIRE(read_until(late));
  const Holdings after = holdings_of_all(process);
  read_until(PTRDIFF_MAX);
  const Result result = sandbox.wait(process);
  INFO(result.err);
  CHECK(result.code == 0);
  return {before, after};
}

/// It is looked at inside a point or between two, so what one point holds may differ.
void check_flat(const std::string& command, std::ptrdiff_t early, std::ptrdiff_t late) {
  const auto [before, after] = holdings_during(command, early, late);
  INFO(command << ": " << before.kilobytes << " kB, and then " << after.kilobytes);
  // A leak of 100 bytes a point would show. The sanitizer holds freed memory back.
  CHECK((has_address_sanitizer || after.kilobytes - before.kilobytes < 750));
  CHECK(after.descriptors <= before.descriptors + 2);
  CHECK((has_address_sanitizer || after.mappings <= before.mappings + 20));
}

TEST_CASE("10,000 points on the CPU leak nothing", "[leaks]") {
  check_flat("stream mc-calpin native --kernels copy --array-size [1-10000] --threads 1 "
             "--huge-pages none" +
                 quickly,
             2100, 9950);
}

TEST_CASE("a sweep over many programs keeps only some of them loaded", "[leaks]") {
  Names flags;
  while (flags.size() < 36) {
    flags.push_back(fmt::format("-DV{}", flags.size()));
  }
  const auto [before, after] =
      holdings_during(fmt::format("sleep openmp --platform-preset none --cache warm "
                                  "--compiler-flags [{}] --duration-us [1-30]{}",
                                  join(flags, ","), quickly),
                      20L * 30, 35L * 30);
  CHECK(before.kernel_files >= 20);
  CHECK(after.kernel_files == 32);
}

TEST_CASE("25,000 points on a GPU leak nothing", "[gpu-leaks]") {
  // 50 programs, which are loaded again in each 1000 points. The driver's heap grows by some
  // megabytes until it has settled, after about 15 rounds of that.
  check_flat("stream cuda-hip native --kernels copy --seed [1-25] --block-size [32-320:+32] "
             "--unroll-factor [1-5] --array-size [1-20]" +
                 quickly,
             17100, 24950);
}

} // namespace
} // namespace gbench::test
