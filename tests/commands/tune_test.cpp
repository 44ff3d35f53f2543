#include "base/process.hpp"
#include "support/catch.hpp"
#include "support/run.hpp"
#include "sweep/search.hpp"
#include "sweep/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace gbench::test {
namespace {

/// An exhaustive sweep on an H100. Each column but `time`, in µs, is an option, and the first row
/// holds the default's values. `scripts/bench gpu-tune` has the commands.
class Recording {
public:
  explicit Recording(const std::string& name) {
    const CsvRows rows = parse_csv(read_file(GBENCH_SOURCE_DIR "/tests/data/" + name));
    std::map<std::string, std::set<double>> values;
    for (const CsvRow& row : rows) {
      for (const auto& [column, cell] : row) {
        values[column].insert(std::stod(cell));
      }
    }
    best = *values["time"].begin();
    values.erase("time");
    for (const auto& [column, levels] : values) {
      sizes_.push_back(levels.size());
    }
    for (const CsvRow& row : rows) {
      Position position;
      for (const auto& [column, levels] : values) {
        position.push_back(static_cast<std::size_t>(
            std::distance(levels.begin(), levels.find(number(row, column)))));
      }
      times[position] = number(row, "time");
      start = start.empty() ? position : start;
    }
  }

  [[nodiscard]] Found search_from(const Position& first, std::uint64_t seed) const {
    std::size_t measurements = 0;
    return search({sizes_, [&](const Position& position) { return times.contains(position); },
                   [&](const Position& position, double) {
                     ++measurements;
                     return times.at(position);
                   },
                   [&] { return 5 * measurements < times.size(); }},
                  {first, times.at(first)}, seed);
  }

  std::map<Position, double> times;
  Position start;
  double best = 0;

private:
  Position sizes_;
};

TEST_CASE("on recorded sweeps, a fifth of the measurements come within 1% of the best", "[tune]") {
  for (const char* name : {"h100-triad.csv", "h100-j-scan-otf.csv"}) {
    const Recording recording(name);
    const Position worst = std::ranges::max_element(recording.times, {}, [](const auto& entry) {
                             return entry.second;
                           })->first;
    int found_from_worst = 0;
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
      INFO(name << ", seed " << seed);
      const Found found = recording.search_from(recording.start, seed);
      CHECK(found.time <= 1.01 * recording.best);
      CHECK(found.position == recording.search_from(recording.start, seed).position);
      found_from_worst += recording.search_from(worst, seed).time <= 1.01 * recording.best ? 1 : 0;
    }
    CHECK(found_from_worst >= 18);
  }
}

TEST_CASE("a small space is tried whole, and luck does not win it", "[tune]") {
  std::map<Position, int> visits;
  const auto measure = [&](const Position& position, double) -> std::optional<double> {
    const bool is_lucky = ++visits[position] == 1 && position == Position{1, 1};
    const double usual = position == Position{4, 4} ? 5 : 10;
    return is_lucky ? 1 : usual;
  };
  // Only the diagonal is valid, so no step along one option leads anywhere.
  const Found found = search(
      {{5, 5}, [](const Position& at) { return at[0] == at[1]; }, measure, [] { return true; }},
      {{0, 0}, 10}, 1);
  CHECK(found.is_exhaustive);
  CHECK(found.position == Position{4, 4});
  CHECK(visits.size() == 4);
}

TEST_CASE("--tune finds the fast setting, passes over a wrong one, and prints its command",
          "[tune]") {
  Sandbox sandbox;
  const std::string first_line = "constexpr u64 whole = step * (granule / lanes);";
  const std::string edited = sandbox.plant("stream/cpu_native.cpp", first_line, first_line + R"(
    if (PREFETCH_BYTES == 256) return share.end;
    for (volatile int spin = 0; PREFETCH_BYTES != 4096 && spin < 1000000; spin = spin + 1) {})");
  const Result result = sandbox.run(
      "stream mc-calpin native --kernels [copy] --array-size 4096 --threads 1 --vector-size 2 "
      "--streams 1 --unroll-factor 1 --no-streaming-stores --offset 0 --tune --tune-time 100" +
      quickly + edited);
  INFO(result.err);
  CHECK(result.code == 3);
  const CsvRows rows = result.rows();
  REQUIRE(cells(rows, "variant") == "trial default tuned");
  CHECK(cells(rows, "status") == "wrong ok ok");
  CHECK(rows[0].at("time") == "nan");
  CHECK(number(rows[2], "gain") == Approx(number(rows[1], "time") / number(rows[2], "time")));
  CHECK_CONTAINS(result.err, "% over the default, from all 4 settings");
  const std::string command = rows[2].at("command");
  CHECK_CONTAINS(result.err, command);
  const Outcome again = run_process({"sh", "-c",
                                     "cd " + sandbox.path("").string() + "; XDG_CACHE_HOME=$PWD " +
                                         binary() + command.substr(command.find(' '))});
  CHECK(cells(parse_csv(again.output), "prefetch-distance") == "4096");
}

TEST_CASE("--tune is refused where it cannot act", "[tune]") {
  check_refused("sleep openmp --tune", "no unset option");
  check_refused("stream mc-calpin --tune --no-verify", "only verified");
  check_refused("stream mc-calpin --tune --list-points", "--list-points");
  check_refused("stream mc-calpin --tune-time 3", "add --tune");
}

TEST_CASE("every value that --tune tries is one that its option takes", "[tune]") {
  for (const Benchmark& benchmark : catalogue().benchmarks) {
    for (const Parameter* parameter : benchmark.parameters) {
      if (!parameter->tries.empty()) {
        INFO(benchmark.path << " --" << parameter->name);
        CHECK(parameter->role == Role::tuning);
        const Sweep values({parameter}, {{parameter->name, parameter->tries}});
        for (std::uint64_t index = 0; index < values.size(); ++index) {
          check_bounds(values.point(index));
        }
      }
    }
  }
}

} // namespace
} // namespace gbench::test
