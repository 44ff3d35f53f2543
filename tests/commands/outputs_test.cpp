#include "base/process.hpp"
#include "gbench/errors.hpp"
#include "results/outputs.hpp"
#include "support/catch.hpp"
#include "support/run.hpp"

#include <nlohmann/json.hpp>

#include <csignal>
#include <thread>

namespace gbench::test {
namespace {

nlohmann::json read_json(const fs::path& path) {
  return nlohmann::json::parse(read_file(path));
}

TEST_CASE("a row holds what was run and what was found", "[outputs]") {
  const CsvRows rows = run_ok(cpu_copy + "--dtype float32 --array-size 2500 --threads 3 -e 2");
  CHECK(cells(rows, "row") == "0 1");
  CHECK(cells(rows, "execution") == "0 1");
  const CsvRow& row = rows.front();
  CHECK(row.at("bytes") == "20000");
  CHECK(row.at("samples") == "2");
  CHECK(row.at("time") == row.at("best-time"));
  CHECK(number(row, "bandwidth") == Approx(20000 / number(row, "time") / 1e6));
  CHECK(row.at("bandwidth-unit") == "MB/s");
  CHECK(row.at("in-cache") == "True");
  CHECK(row.at("batch-time") == "nan");
  CHECK(number(row, "ticks") > 0);
  CHECK(row.at("backend") == "openmp");
  CHECK(row.at("format-version") == "1");
  CHECK(cells(run_ok(cpu_copy + "--array-size 2^26"), "in-cache") == "False");
}

TEST_CASE("files go to new folders, and stdout then shows a table", "[outputs]") {
  Sandbox sandbox;
  sandbox.environment = {{"SLURM_PROCID", "7"}};
  const Result result = sandbox.run(
      cpu_copy +
      R"(--array-size [10,20] -o new/{host}-{rank}.csv -o r.JSON -o r.md --keep-samples )"
      R"(--compiler-flags "-DA=\"1,2\"|
-DB")");
  REQUIRE(result.code == 0);
  CHECK_CONTAINS(result.out, "bandwidth (GB/s)");
  CHECK_CONTAINS(result.out, "in cache");
  CHECK(!contains(result.out, "\033"));
  const CsvRows rows = parse_csv(read_file(sandbox.path("new/" + host_name() + "-7.csv")));
  CHECK(rows.at(1).at("compiler-flags") == "'-DA=\"1,2\"|\n-DB");
  const nlohmann::json json = read_json(sandbox.path("r.7.JSON"));
  CHECK(json["format-version"] == 1);
  CHECK(json["context"]["topology"]["cores"] > 0);
  CHECK(json["context"]["compilers"].size() == 1);
  CHECK(json["rows"][1]["compiler-flags"] == "-DA=\"1,2\"|\n-DB");
  CHECK(json["rows"][1]["time"] == number(rows.at(1), "time"));
  CHECK(json["rows"][1]["batch-time"].is_null());
  CHECK(json["rows"][1]["sample-times"].size() == 2);
  CHECK_CONTAINS(sandbox.read("r.7.md"), "| array-size | name |");
}

TEST_CASE("nothing is touched until the whole sweep and every path are valid", "[outputs]") {
  Sandbox sandbox;
  sandbox.write("old.csv", "precious");
  CHECK(sandbox.run(cpu_copy + "-o old.csv --array-size [10,0]").code == exit_code::usage);
  CHECK(sandbox.run(cpu_copy + "-o old.csv -o old.csv/r.json").code == exit_code::failure);
  fs::create_symlink("absent/r.csv", sandbox.path("dangling.csv"));
  CHECK(sandbox.run(cpu_copy + "-o old.csv -o dangling.csv").code == exit_code::failure);
  CHECK(sandbox.run(cpu_copy + "-o old.csv -o ./old.csv").code == exit_code::usage);
  CHECK(sandbox.run(cpu_copy + "-o old.csv --device 99").code == exit_code::failure);
  CHECK(sandbox.run(cpu_copy + "-o old.csv --list-points").code == 0);
  CHECK(sandbox.read("old.csv") == "precious");
}

TEST_CASE("invalid and failing points are recorded, and the sweep goes on", "[outputs]") {
  const Result skipped = run(cpu_copy + "--array-size [10,0,20] -s");
  CHECK(skipped.code == 0);
  CHECK(cells(skipped.rows(), "status") == "ok skipped ok");
  CHECK(cells(run(cpu_copy + "--array-size 10 --skip-time 5").rows(), "status") == "skipped");

  const std::string one_fails =
      cpu_copy + "--array-size 10 --compiler-flags [-O1,-fno-such-flag,-O2]";
  const Result failed = run(one_fails);
  CHECK(failed.code == exit_code::failure);
  CHECK(cells(failed.rows(), "status") == "ok failed ok");
  CHECK(failed.rows().at(1).at("time") == "nan");
  CHECK_CONTAINS(failed.rows().at(1).at("reason"), "-fno-such-flag");
  Sandbox sandbox;
  CHECK(sandbox.run(one_fails + " -q -o r.csv").code == 0);
  CHECK(cells(sandbox.rows("r.csv"), "status") == "ok failed ok");
}

TEST_CASE("rows survive a signal", "[outputs]") {
  const int signal = GENERATE(SIGINT, SIGTERM, SIGKILL);
  Sandbox sandbox;
  // The third point never ends by itself.
  const pid_t process =
      sandbox.start("sleep openmp --duration-us 1000 --ntimes [2,3,1e6] --threads 1 "
                    "-o r.json -o r.md --json nvbench.json -o new/r.csv");
  REQUIRE(comes_true([&] { return sandbox.lines("new/r.csv") == 3; }));
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  kill(process, signal);
  const Result result = sandbox.wait(process);
  CHECK(result.code == (signal == SIGKILL ? -SIGKILL : exit_code::signal_base + signal));
  CHECK(cells(sandbox.rows("new/r.csv"), "ntimes") == "2 3");
  CHECK(read_json(sandbox.path("r.json"))["rows"].size() == 2);
  CHECK(read_json(sandbox.path("nvbench.json"))["benchmarks"][0]["states"].size() == 2);
  CHECK_CONTAINS(sandbox.read("r.md"), signal == SIGKILL ? "| 1 | 0 | sleep |" : " 3 | sleep |");
  CHECK(contains(result.out, "overhead") == (signal != SIGKILL));
}

TEST_CASE("a German locale changes no number", "[locale]") {
  Sandbox sandbox;
  REQUIRE(run_process({"localedef", "-i", "de_DE", "-f", "UTF-8", sandbox.path("de_DE.UTF-8")})
              .status == 0);
  sandbox.environment = {{"LOCPATH", sandbox.path("")}, {"LC_ALL", "de_DE.UTF-8"}};
  const CsvRows rows =
      run_ok(sandbox, "sleep openmp --duration-us 1500.5 -o r.json --format csv" + quickly);
  CHECK(cells(rows, "duration-us") == "1500.5");
  CHECK(read_json(sandbox.path("r.json"))["rows"][0]["duration-us"] == 1500.5);
}

} // namespace
} // namespace gbench::test
