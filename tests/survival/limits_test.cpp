#include "analysis/files.hpp"
#include "gbench/errors.hpp"
#include "support/catch.hpp"

#include <chrono>

namespace gbench::test {
namespace {

/// With 200 MB and 5 s of a processor, and in 10 s by the clock.
Result run_capped(Sandbox& sandbox, const std::string& command) {
  sandbox.limits[RLIMIT_CPU] = 5;
  if (!has_address_sanitizer) {
    sandbox.limits[RLIMIT_AS] = 200'000'000;
  }
  const auto start = std::chrono::steady_clock::now();
  Result result = sandbox.run(command);
  CHECK(std::chrono::steady_clock::now() - start < std::chrono::seconds(10));
  return result;
}

TEST_CASE("each limit is a quick refusal, in little memory", "[limits]") {
  Sandbox sandbox;
  sandbox.write("a.csv", small_sweep);
  sandbox.write("huge.csv", small_sweep);
  fs::resize_file(sandbox.path("huge.csv"), (std::uintmax_t{1} << 31) + 1);
  const std::string stream = "stream mc-calpin native ";
  const auto filter = [](const std::string& opening, const std::string& closing,
                         std::size_t depth) {
    return fmt::format("analyze print a.csv -f \"{}verify{}\"", join(Names(depth, opening), ""),
                       join(Names(depth, closing), ""));
  };
  for (const auto& [command, cause] : std::vector<std::pair<std::string, std::string>>{
           {stream + "--array-size [1-1000001]", "1,000,000"},
           {stream + "--array-size [1-2^62]", "1,000,000"},
           {stream + "--array-size [1-1e6,1-1e6]", "1,000,000"},
           {stream + "--array-size [1-1e6] --seed [1-1e6] --offset [1-1e6] --threads [1-4096]",
            "1,000,000"},
           {"stream mc-calpin all --array-size [1-600000]", "1,000,000"},
           {stream + "--array-size [1-8:*1]", "never ends"},
           {stream + "--array-size 2^64", "too large"},
           {stream + "--array-size 2^62", "no memory holds"},
           {stream + "--array-size 2^45", "choose a smaller size"},
           {"stencils openmp basic copy --domain 1e9 1e9 1e9", "memory"},
           {"unstructured openmp basic nabla --domain 1e9 1e9 1e9", "--domain"},
           {"histogram openmp even --elements 2^48 --counter-type int64", "memory"},
           {"analyze print huge.csv", "2 GiB"},
           {"compare a.csv huge.csv", "2 GiB"},
           {stream + "-o huge.csv --resume", "2 GiB"},
           {filter("(", ")", 201), "200"},
           {filter("(", ")", 50000), "200"},
           {filter("~", "", 50000), "200"},
           {filter("not ", "", 20000), "200"}}) {
    INFO(command.substr(0, 100));
    const Result result = run_capped(sandbox, command);
    CHECK(result.code == exit_code::usage);
    CHECK(result.out.empty());
    CHECK_CONTAINS(result.err, cause);
  }
  CHECK(run_capped(sandbox, filter("(", ")", 199)).code == 0);
  CHECK(run_capped(sandbox, filter("row == 9 or ", "", 5000)).code == 0);
}

} // namespace
} // namespace gbench::test
