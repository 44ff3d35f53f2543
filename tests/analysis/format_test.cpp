// tests/data/version-1.* were written by release 0.1.0, and must never be changed or written again.

#include "analysis/files.hpp"
#include "cli/analysis.hpp"
#include "run/schema.hpp"
#include "run/tuner.hpp"
#include "support/catch.hpp"

#include <fmt/core.h>

namespace gbench::test {
namespace {

const std::string kept = GBENCH_SOURCE_DIR "/tests/data/version-1";

TEST_CASE("files of format version 1 are read whole", "[format]") {
  const CsvRows written = parse_csv(read_file(kept + ".csv"));
  REQUIRE(cells(written, "status") == "ok skipped failed skipped");
  const Result result = run("analyze merge " + kept + GENERATE(".csv", ".json") + " -");
  CHECK(!contains(result.err, "warning"));
  const CsvRows rows = result.rows();
  REQUIRE(rows.size() == written.size());
  for (std::size_t place = 0; place < rows.size(); ++place) {
    for (const auto& [column, cell] : written[place]) {
      INFO(place << ", " << column);
      const std::string& found = rows[place].at(column);
      CHECK((found == cell || found == cell + ".0"));
    }
  }
}

TEST_CASE("their context and samples are kept, and their rows can be compared", "[format]") {
  Sandbox sandbox;
  REQUIRE(sandbox.run("analyze merge " + kept + ".json new.json").code == 0);
  CHECK_CONTAINS(sandbox.read("new.json"), R"("architecture": "x86_64")");
  CHECK_CONTAINS(sandbox.read("new.json"), R"("sample-times":[)");
  CHECK(cells(run(fmt::format("compare {0}.csv {0}.json", kept)).rows(), "change")
            .starts_with("0.0"));
}

TEST_CASE("a run still writes every column of version 1", "[format]") {
  const CsvRow now = run_ok("stencils openmp basic copy --domain 9 8 7" + quickly).at(0);
  for (const CsvRows old = parse_csv(read_file(kept + ".csv"));
       const auto& [column, cell] : old.at(0)) {
    CHECK(now.contains(column));
  }
}

TEST_CASE("a file of a newer version is refused by name", "[format]") {
  for (const std::string& newer :
       {replaced(read_file(kept + ".csv"), ",1\n", ",2\n"),
        replaced(read_file(kept + ".json"), R"({"format-version": 1)", R"({"format-version": 2)"),
        std::string("row,time,format-version\n0,1:30,2\n")}) {
    const Result result = run_on(newer, "analyze print a.csv");
    CHECK(result.code == 1);
    CHECK_CONTAINS(result.err, "a.csv:");
    CHECK_CONTAINS(result.err, "format version 2, and this gbench reads up to 1");
  }
}

TEST_CASE("docs/results.md defines every column that is no option", "[format]") {
  const std::string page = read_file(GBENCH_SOURCE_DIR "/docs/results.md");
  for (const Benchmark& benchmark : catalogue().benchmarks) {
    Schema columns = possible_columns(benchmark);
    add_tuning_columns(columns);
    for (const Column& column : columns) {
      INFO(column.name);
      const bool is_option = column.kind == Kind::problem || column.kind == Kind::tuning ||
                             column.kind == Kind::measuring;
      CHECK((is_option || contains(page, "`" + column.name + "`")));
    }
  }
}

} // namespace
} // namespace gbench::test
