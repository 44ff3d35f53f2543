// What is generated from the catalogue: the reference, the man page and completion.

#include "base/process.hpp"
#include "cli/commands.hpp"
#include "run/job.hpp"
#include "support/catch.hpp"
#include "support/run.hpp"

namespace gbench::test {
namespace {

TEST_CASE("docs/reference.md is up to date", "[reference]") {
  INFO("run: build/gbench reference > docs/reference.md");
  CHECK((run("reference").out == read_file(GBENCH_SOURCE_DIR "/docs/reference.md")));
}

TEST_CASE("the reference and the man page have every path and option", "[reference]") {
  std::string page = run(GENERATE("reference", "reference --format man")).out;
  std::erase(page, '\\');
  const auto check_options = [&](const Parameters& parameters) {
    for (const Parameter* parameter : parameters) {
      INFO(parameter->name);
      CHECK((contains(page, "--" + parameter->name) || contains(page, "[no-]" + parameter->name)));
    }
  };
  for (const Benchmark& benchmark : catalogue().benchmarks) {
    CHECK(contains(page, benchmark.path));
    check_options(parameters_of(benchmark));
  }
  for (const Command& command : other_commands()) {
    CHECK(contains(page, "gbench " + command.path));
    check_options(command.parameters);
  }
}

std::string offers(const std::string& words) {
  Names found;
  for (const std::string& line : split(trim(run("completion words -- " + words).out), '\n')) {
    found.push_back(split(line, '\t').front());
  }
  return join(found, " ");
}

TEST_CASE("completion offers what may come next", "[reference]") {
  CHECK(offers("s") == "stream sleep stencils suite");
  CHECK(offers(R"(stream "")") == "cuda-hip mc-calpin all");
  CHECK(offers("-o r.csv --quiet stream mc-calpin o") == "original");
  CHECK(offers("stream mc-calpin native --thre") == "--threads");
  CHECK(offers("stream cuda-hip native --thre").empty());
  CHECK(offers("stream --no-ve") == "--no-verify");
  CHECK(offers("stream --no-he").empty());
  CHECK(offers("stream --dtype fl") == "float32 float64");
  CHECK(offers("stream --cache=c") == "--cache=cold");
  CHECK(offers(R"(stencils openmp basic copy --domain 9 9 "")").empty());
  CHECK(offers("stream -o r") == ":files");
  CHECK(offers("analyze p") == "print plot");
  CHECK(offers("analyze print a") == ":files");
  CHECK(offers("analyze print a.csv --aggregation me") == "median mean");
  CHECK(offers("suite f") == "full");
  CHECK(offers("nonsense x").empty());
}

TEST_CASE("each shell completes with its script", "[shells]") {
  const Sandbox sandbox;
  sandbox.write("results.csv", "");
  const std::string shell = GENERATE("bash", "zsh", "fish");
  for (const auto& [typed, completed] : std::vector<std::pair<std::string, std::string>>{
           {"stre\tmc\tor\t--arr\t", "stream mc-calpin original --array-size"},
           {"sleep --cache=w\t-o res\t", "sleep --cache=warm -o results.csv"},
           {"sleep --output=res\t", "sleep --output=results.csv"}}) {
    const std::string press_tab = GBENCH_SOURCE_DIR "/tests/commands/press_tab.py";
    const Outcome outcome = run_process({press_tab, shell, binary(), sandbox.path(""), typed});
    INFO(shell);
    CHECK(std::string(trim(outcome.output)) == completed);
  }
}

} // namespace
} // namespace gbench::test
