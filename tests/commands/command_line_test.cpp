#include "gbench/errors.hpp"
#include "run/job.hpp"
#include "support/catch.hpp"
#include "support/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>

namespace gbench::test {
namespace {

const std::string cpu = "stream mc-calpin native --array-size 1000 --kernels copy";

TEST_CASE("list, help and version follow from the catalogue", "[command-line]") {
  std::string paths;
  for (const Benchmark& benchmark : catalogue().benchmarks) {
    paths += benchmark.path + '\n';
    const Result help = run(benchmark.path + " --help");
    CHECK(help.code == 0);
    CHECK_CONTAINS(help.out, "gbench " + benchmark.path + " " + benchmark.example);
    CHECK_CONTAINS(help.out, "--output FILE");
    for (const Parameter* parameter : parameters_of(benchmark)) {
      CHECK_CONTAINS(help.out, parameter->name);
    }
  }
  CHECK(run("list").out == paths);
  CHECK_CONTAINS(run("stream --help").out, "mc-calpin");
  CHECK_CONTAINS(run("").out, "Usage: gbench");
  CHECK(run("--version").out.starts_with("gbench 0."));
  CHECK(run("devices --format csv").rows().front().at("backend") == "openmp");
}

TEST_CASE("a mistake names its cause and the way out", "[command-line]") {
  check_refused("straem", "did you mean stream?");
  check_refused("devcies", "did you mean devices?");
  check_refused("stream mc-calpin nativ", "did you mean native?");
  check_refused(cpu + " --aray-size 5", "did you mean --array-size?");
  check_refused(cpu + " --block-size 64", "it belongs to stream cuda-hip native");
  check_refused("stream cuda-hip native --threads 2", "it belongs to stream mc-calpin");
  check_refused(cpu + " --dtype float32 float64", "unexpected word 'float64'");
  check_refused(cpu + " --seed 1 --seed 2", "given twice");
  check_refused(cpu + " --verify --no-verify", "given twice");
  check_refused(cpu + " --seed [1-8:*1]", "never ends");
  check_refused(cpu + " --threads 0", "the least allowed is 1");
  check_refused(cpu + " --compiler no-such-compiler", "no such program");
  check_refused(cpu + " --compiler nvcc", "that compiles for GPUs");
  check_refused(cpu + " --kernel-dir /", "it has no stream/cpu_native.cpp");
  check_refused(cpu + " -o results.txt", "must end in .csv, .json or .md");
  check_refused(cpu + " -e 0", "--executions 0");
  check_refused("stream mc-calpin --array-size 2^62", "no memory holds");
  check_refused("stream mc-calpin --array-size 2^45", "free; choose a smaller size");
  check_refused("stream cuda-hip --array-size [5:1]", "empty");
  CHECK_CONTAINS(run(cpu + " --dtype").err, "--dtype: a value is missing");
}

TEST_CASE("an option that could not act is refused", "[command-line]") {
  check_refused(cpu + " --ntimes 5 --max-noise 1", "--ntimes already fixes");
  check_refused(cpu + " --stopping-criterion stdrel --max-angle 1", "has no use for it");
  check_refused(cpu + " --profile --cache cold", "--profile takes one launch");
  check_refused(cpu + " --keep-samples", "only JSON holds samples");
  check_refused(cpu + " -r full --format csv", "it shapes the table");
  check_refused(cpu + " --compile-only --hang-timeout 5", "it is for measuring");
  check_refused(cpu + " --dtype int32 --fma", "needs a float type");
  check_refused(cpu + " --architecture gcc-vec --streaming-stores", "generic vectors have none");
}

TEST_CASE("options mean the same before and after the path, in any order", "[command-line]") {
  const std::string points = "stream mc-calpin native --list-points --array-size 8";
  const Result after = run(points + " --threads 3 --no-verify --compiler-flags= --seed 4");
  CHECK(after.rows().at(0).at("seed") == "4");
  CHECK(after.rows().at(0).at("compiler-flags").empty());
  CHECK(run("--seed 4 --compiler-flags= --no-verify " + points + " --threads=3").out == after.out);
  CHECK(cells(run(points + " --verify=[true,false]").rows(), "verify") == "True False");
  CHECK(cells(run(points + " --compiler-flags [-O2,-march=native]").rows(), "compiler-flags") ==
        "'-O2 '-march=native");
}

TEST_CASE("each slot of a tuple takes a range, and gets a column", "[command-line]") {
  VariantSandbox sandbox;
  const CsvRows swept = run_ok(sandbox, "box --domain [n=32-64:*2] [n=] 80 --list-points");
  CHECK(cells(swept, "domain-0") == "32 64");
  CHECK(cells(swept, "domain-1") == "32 64");
  CHECK(cells(swept, "domain-2") == "80 80");
  CHECK(cells(run_ok(sandbox, "box --list-points"), "domain-2") == "3");
  CHECK(sandbox.run("box --list-points --domain 1 2").code == exit_code::usage);
}

TEST_CASE("a short path takes the CPU where there is no GPU, but a named GPU stays",
          "[command-line]") {
  VariantSandbox sandbox;
  const Result result = sandbox.run("stream --array-size 100" + quickly);
  CHECK(cells(result.rows(), "name") == "copy scale add triad");
  CHECK(result.rows().at(0).at("benchmark-name") == "stream mc-calpin native");
  CHECK_CONTAINS(result.err, "using the CPU");
  CHECK(sandbox.run("stream --array-size 100 --quiet" + quickly).err.empty());
  for (const char* command :
       {"stream cuda-hip", "stream --backend hip", "stream --compiler nvcc"}) {
    const auto start = std::chrono::steady_clock::now();
    const Result refused = sandbox.run(command);
    CHECK(std::chrono::steady_clock::now() - start < std::chrono::seconds(5));
    CHECK(refused.code == exit_code::failure);
    CHECK(refused.out.empty());
    CHECK_CONTAINS(refused.err, "none here");
  }
  CHECK(cells(run_ok(sandbox, "stream --backend hip --list-points"), "backend") == "hip");
  CHECK(sandbox.run("stream cuda-hip --array-size [1-3] --list-points").rows().size() == 3);
}

TEST_CASE("all runs every sibling, each with the options that it has", "[command-line]") {
  const CsvRows rows =
      run_ok("stream mc-calpin all --array-size 100 --kernels copy --streams [1,2]" + quickly);
  CHECK(cells(rows, "streams") == "1 2 nan");
  CHECK(rows.back().at("benchmark-name") == "stream mc-calpin original");
}

TEST_CASE("the environment can turn verifying off and set the threads", "[command-line]") {
  Sandbox sandbox;
  sandbox.environment = {{"GBENCH_VERIFY", GENERATE("0", "False", "NO", "off")},
                         {"OMP_NUM_THREADS", "3,1"}};
  const CsvRows rows = run_ok(sandbox, cpu + " --list-points");
  CHECK(cells(rows, "verify") == "False");
  CHECK(cells(rows, "threads") == "3");
  CHECK(cells(run_ok(sandbox, cpu + " --list-points --verify --threads 1"), "verify") == "True");
}

TEST_CASE("every command and option of sbench exists", "[peers-files]") {
  std::ifstream table(fs::path(GBENCH_SOURCE_DIR) / "../shared/data/sbench/commands.tsv");
  int checked = 0;
  for (std::string line; std::getline(table, line);) {
    const Names fields = split(line, '\t'); // command, option, arity, type, default, choices
    if (fields[0] == "command" || fields[4] == "<required>") {
      continue;
    }
    // For a framework, getting as far as looking for the interpreter shows that the option is
    // taken.
    const auto benchmark = std::ranges::find(catalogue().benchmarks, fields[0], &Benchmark::path);
    REQUIRE(benchmark != catalogue().benchmarks.end());
    const bool python = benchmark->code == Code::python;
    const Names switches{fields[1], "--no-" + fields[1].substr(2)};
    for (const std::string& option :
         fields[2] == "0" ? switches : Names{fields[1] + " " + fields[4]}) {
      const Result result = run(fmt::format("{} {} --list-points -s{}", fields[0], option,
                                            python ? " --python /no/python" : ""));
      INFO(line << '\n' << result.err.substr(0, 200));
      CHECK((python ? contains(result.err, "no such program") : result.code == 0));
      ++checked;
    }
  }
  CHECK(checked > 30);
}

} // namespace
} // namespace gbench::test
