#include "stencils/properties.hpp"

#include "gbench/errors.hpp"
#include "support/catch.hpp"
#include "support/chance.hpp"

namespace gbench::test {
namespace {

constexpr std::size_t sweep_length = 6;

/// A range that moves with the others of its command.
std::string sweep(Chance& choose, int least, int most) {
  Names values{std::to_string(least)};
  while (values.size() < sweep_length) {
    values.push_back(std::to_string(choose.between(least, most)));
  }
  return "[n=" + join(values, ",") + "]";
}

const Parameter* find_option(const Benchmark& benchmark, const std::string& name) {
  const auto found = std::ranges::find(benchmark.parameters, name, &Parameter::name);
  return found == benchmark.parameters.end() ? nullptr : *found;
}

/// What is compiled in stays the same within a command, and all else is swept.
std::string random_problem(Chance& choose, const Benchmark& benchmark) {
  const bool advection = contains(benchmark.path, "advection");
  const int reach = contains(benchmark.path, "diffusion") ? 2 : 1;
  const std::string levels = advection && benchmark.device == DeviceKind::gpu
                                 ? choose.one_of({"2", "5", "11", "16"})
                                 : sweep(choose, 2, 7);
  // The list fixes the order in which the random numbers are drawn.
  Names words{"--domain",
              sweep(choose, 1, 140),
              sweep(choose, 1, 20),
              levels,
              "--halo",
              sweep(choose, reach, 4),
              sweep(choose, reach, 3),
              sweep(choose, contains(benchmark.path, "basic") && !advection ? 1 : 0, 2),
              "--layout",
              choose.one_of({"2 1 0", "2 1 0", "2 0 1", "1 2 0", "0 2 1", "1 0 2", "0 1 2"}),
              "--dtype",
              choose.one_of({"float32", "float64"})};
  for (const char* name : {"along-y", "along-z", "all-components"}) {
    if (find_option(benchmark, name) != nullptr) {
      words.push_back(fmt::format("--{}={}", name, choose.one_of({"true", "false"})));
    }
  }
  if (find_option(benchmark, "axis") != nullptr) {
    words.push_back("--axis " + choose.one_of({"0", "1", "2"}));
  }
  return join(words, " ");
}

std::string random_block(Chance& choose, const Benchmark& benchmark, const std::string& loop,
                         int arity) {
  if (loop == "1D" && benchmark.device == DeviceKind::gpu) {
    return choose.one_of({"96 1 1", "1 50 1", "1 1 32"});
  }
  const bool is_strip = contains(benchmark.path, "shuffle");
  Names sizes{is_strip ? "[w=28,60]" : choose.one_of({"8", "12", "24", "32", "33", "64"}),
              choose.one_of({"1", "2", "3", "4", "7"}), choose.one_of({"1", "2", "3"})};
  sizes.resize(static_cast<std::size_t>(arity));
  return join(sizes, " ");
}

std::string random_tuning(Chance& choose, const Benchmark& benchmark) {
  Names words{"--alignment", choose.one_of({"0", "8", "24", "64", "256"}),
              "--offset-allocations=[n=1,0,1,0,1,0]"};
  std::string loop;
  if (const Parameter* option = find_option(benchmark, "loop")) {
    Names loops;
    std::ranges::transform(option->choices, std::back_inserter(loops), &Choice::name);
    loop = choose.one_of(loops);
    words.push_back("--loop " + loop);
  }
  const bool on_cpu = benchmark.device == DeviceKind::cpu;
  const bool has_blocks = !on_cpu || loop.empty() || contains(loop, "blocked");
  if (const Parameter* option = find_option(benchmark, "block-size");
      option != nullptr && has_blocks) {
    words.push_back("--block-size " + random_block(choose, benchmark, loop, option->arity));
  }
  const bool has_vectors = loop.empty() || loop.ends_with("vec");
  const bool is_tuned = benchmark.path.ends_with("tuned");
  for (const auto& [name, values] : std::vector<std::pair<std::string, Names>>{
           {"vector-size", has_vectors ? Names{"1", "2", "4", "8"} : Names{"1"}},
           {"storage-block-size", {"8", "16", "24"}},
           {"prefetch-distance", has_vectors ? Names{"0", "3"} : Names{"0"}},
           {"unroll-factor", is_tuned ? Names{"1", "3", "4"} : Names{"-1", "0", "3"}},
           {"kept-levels", {"1", "2"}},
           {"threads-per-block", loop == "3D" ? Names{"5 1 1", "8 0 0"} : Names{"0 0 0"}},
           {"index-type", {"int32", "int64"}}}) {
    if (find_option(benchmark, name) != nullptr) {
      words.push_back(fmt::format("--{} {}", name, choose.one_of(values)));
    }
  }
  return join(words, " ") +
         (on_cpu ? " --streaming-stores=[false,true] --threads [n=1,2,3,1,2,3]" : "");
}

/// Runs the sweep, and returns whether any of its points has verified. Each of the others must be
/// refused for a reason that names an option.
bool verifies_any_point(Sandbox& sandbox, const std::string& command) {
  const Result result = sandbox.run(command + " -s");
  INFO(command << '\n' << result.err);
  REQUIRE(result.code == 0);
  bool has_verified = false;
  for (const CsvRow& row : result.rows()) {
    const bool is_ok = row.at("status") == "ok";
    has_verified = has_verified || is_ok;
    CHECK(row.at("status") == (row.at("reason").empty() ? "ok" : "skipped"));
    // CSV puts an apostrophe before a cell that a spreadsheet would take for a formula.
    CHECK((is_ok || row.at("reason").starts_with("'--")));
  }
  return has_verified;
}

} // namespace

void check_stencil_properties(Sandbox& sandbox, const std::string& path, unsigned round,
                              const std::string& options) {
  constexpr int most_draws = 100;
  Chance choose(round);
  int benchmarks = 0;
  for (const Benchmark& benchmark : catalogue().benchmarks) {
    if (!benchmark.path.starts_with(path)) {
      continue;
    }
    ++benchmarks;
    const std::string command =
        fmt::format("{} {} {} ", benchmark.path, options, random_problem(choose, benchmark));
    INFO(command);
    if (round == 0) {
      CHECK(run_ok(sandbox, command).size() >= sweep_length);
      continue;
    }
    // A benchmark that refuses every tuning must not pass, so the draws go on until one runs.
    int draws = 0;
    while (draws < most_draws &&
           !verifies_any_point(sandbox, command + random_tuning(choose, benchmark))) {
      ++draws;
    }
    CHECK(draws < most_draws);
  }
  CHECK(benchmarks > 0);
}

} // namespace gbench::test
