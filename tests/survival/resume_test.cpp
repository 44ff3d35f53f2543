#include "analysis/files.hpp"
#include "gbench/errors.hpp"
#include "support/catch.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <csignal>

namespace gbench::test {
namespace {

const std::string stream = "stream mc-calpin original --kernels [copy,add]" + quickly;
const std::string resumed_sweep = stream + "--array-size [10,20] -e 2 -o r.csv --resume ";

std::string first_lines(const std::string& text, std::size_t count) {
  Names lines = split(text, '\n');
  lines.resize(count);
  return join(lines, "\n") + '\n';
}

TEST_CASE("a killed sweep goes on where it stopped", "[resume]") {
  Sandbox sandbox;
  const std::string command =
      "sleep openmp --duration-us [1,2,5e5,4] --threads 1 -o r.csv --resume";
  const pid_t process = sandbox.start(command + quickly);
  REQUIRE(comes_true([&] { return sandbox.lines("r.csv") >= 3; }));
  CHECK_CONTAINS(run("sleep openmp --resume -o " + sandbox.path("r.csv").string()).err,
                 "another run is still writing");
  kill(process, SIGKILL);
  REQUIRE(sandbox.wait(process).code == -SIGKILL);
  const std::string before = sandbox.read("r.csv");
  CHECK(sandbox.run(command + quickly).code == 0);
  CHECK(sandbox.read("r.csv").starts_with(before));
  CHECK(cells(sandbox.rows("r.csv"), "duration-us") == "1 2 500000 4");
  CHECK(cells(sandbox.rows("r.csv"), "row") == "0 1 2 3");
}

TEST_CASE("whole rows are kept and the rest is measured, wherever the file ends", "[resume]") {
  Sandbox sandbox;
  REQUIRE(sandbox.run(resumed_sweep).code == 0);
  const std::string whole = sandbox.read("r.csv");
  const CsvRows all = sandbox.rows("r.csv");
  REQUIRE(all.size() == 8);
  for (std::size_t rows = 0; rows <= 8; ++rows) {
    const std::string kept = first_lines(whole, rows + 1);
    for (const std::size_t size :
         {kept.size() - 1, kept.size(), kept.size() + 1, kept.size() + 200}) {
      INFO(rows << " rows and " << size << " bytes");
      sandbox.write("r.csv", whole.substr(0, size));
      REQUIRE(sandbox.run(resumed_sweep).code == 0);
      CHECK(sandbox.read("r.csv").starts_with(kept));
      for (const std::string column : {"row", "execution", "name", "array-size", "status"}) {
        CHECK(cells(sandbox.rows("r.csv"), column) == cells(all, column));
      }
    }
  }
}

TEST_CASE("the other outputs get the kept rows, too", "[resume]") {
  Sandbox sandbox;
  sandbox.run(resumed_sweep);
  sandbox.write("r.csv", first_lines(sandbox.read("r.csv"), 4));
  const Result result = sandbox.run(resumed_sweep + "-o r.json -o other.csv");
  CHECK(sandbox.read("other.csv") == sandbox.read("r.csv"));
  CHECK(nlohmann::json::parse(sandbox.read("r.json"))["rows"].size() == 8);
  CHECK_CONTAINS(result.out, "\narray-size  name  bandwidth");
  CHECK_CONTAINS(result.err, "resuming r.csv, which has 3 rows");
}

TEST_CASE("rows are matched by what they ran, and not by their place", "[resume]") {
  Sandbox sandbox;
  sandbox.run(stream + "--array-size [20,30] -o r.csv");
  const Result wider = sandbox.run(stream + "--array-size [10,20,20,0] -s -o r.csv --resume");
  CHECK(cells(sandbox.rows("r.csv"), "array-size") == "20 20 30 30 10 10 20 20 0 0");
  CHECK_CONTAINS(wider.err, "2 of the rows that r.csv had match no point");
  const std::string before = sandbox.read("r.csv");
  sandbox.run(stream + "--array-size [0,240B] -s -o r.csv --resume");
  CHECK(sandbox.read("r.csv") == before);
  sandbox.run("stream mc-calpin all --kernels [copy,add] --array-size 10 -o r.csv --resume" +
              quickly);
  CHECK(cells(sandbox.rows("r.csv"), "streams").ends_with("nan nan 1 1"));
  CHECK(sandbox.rows("r.csv").size() == 12);
  sandbox.run("stream mc-calpin all --kernels [add,dot] --array-size 10 -o r.csv --resume" +
              quickly);
  CHECK(cells(sandbox.rows("r.csv"), "name").ends_with("copy add dot dot"));
}

TEST_CASE("a file that went through a spreadsheet is resumed, with its user's column", "[resume]") {
  Sandbox sandbox;
  const std::string command = "sleep openmp -o r.csv --resume --threads 1" + quickly;
  sandbox.run(command + "--duration-us 1.5");
  const std::string time = cells(sandbox.rows("r.csv"), "time");
  const Names lines = split(replaced(sandbox.read("r.csv"), ",", ";"), '\n');
  sandbox.write("r.csv", fmt::format("Rack 7\r\n\r\nNote;{}\r\n;;;\r\n007;{}\r\n",
                                     replaced(lines[0], "duration-us", "Duration US"),
                                     replaced(lines[1], "True", "TRUE")));
  CHECK(sandbox.run(command + "--duration-us [1.5,2]").code == 0);
  CHECK(cells(sandbox.rows("r.csv"), "duration-us") == "1.5 2");
  CHECK(cells(sandbox.rows("r.csv"), "Note") == "007 ");
  CHECK(sandbox.rows("r.csv").at(0).at("time") == time);
}

TEST_CASE("a file of the first release is resumed, again and again", "[resume]") {
  Sandbox sandbox;
  const std::string command = stream + "-o r.csv --resume --array-size ";
  sandbox.run(command + "10");
  // The same rows, with only the columns that the first release wrote.
  const Names later{"bytes-per-second", "median-low", "median-high", "together", "date",
                    "driver",           "device-uuid"};
  const Names lines = split(trim(sandbox.read("r.csv")), '\n');
  const CsvRows rows = sandbox.rows("r.csv");
  Names columns = split(lines.front(), ',');
  std::erase_if(columns,
                [&](const std::string& name) { return std::ranges::count(later, name) > 0; });
  std::string text = join(columns, ",") + '\n';
  for (const CsvRow& row : rows) {
    for (const std::string& column : columns) {
      text += '"' + row.at(column) + (column == columns.back() ? "\"\n" : "\",");
    }
  }
  sandbox.write("r.csv", text);
  sandbox.run(command + "[10,20]");
  sandbox.run(command + "[10,20,30]");
  const CsvRows all = sandbox.rows("r.csv");
  CHECK(cells(all, "array-size") == "10 10 20 20 30 30");
  CHECK(all[0].at("date").empty());
  CHECK(all[0].at("bytes-per-second") == rows[0].at("bytes-per-second"));
}

TEST_CASE("a file of anything else is refused, and left as it is", "[resume]") {
  Sandbox sandbox;
  sandbox.run(resumed_sweep);
  const std::string own = sandbox.read("r.csv");
  const auto check = [&](const std::string& content, const std::string& command, int code,
                         const std::string& cause) {
    sandbox.write("r.csv", content);
    const Result result = sandbox.run(command + " -o r.json");
    CHECK(result.code == code);
    CHECK_CONTAINS(result.err, cause);
    CHECK(sandbox.read("r.csv") == content);
    CHECK(!fs::exists(sandbox.path("r.json")));
  };
  check(own, "sleep openmp -o r.csv --resume", 2,
        "different benchmark, `stream mc-calpin original`");
  check(own, "stream mc-calpin native -o r.csv --resume", 2, "different benchmark");
  check(own, resumed_sweep + "--keep-samples", 2, "would be lost");
  check(own, resumed_sweep + "--list-points", 2, "--resume: it is for measuring");
  check(own, stream + "--resume", 2, "add -o FILE.csv");
  check(",name,time\n0,copy,1.5\n", resumed_sweep, 2, "is not from a run of gbench");
  check(replaced(own, ",1\n", ",2\n"), resumed_sweep, 1, "format version 2");
  check(replaced(own, "\n3,", "\n3\n"), resumed_sweep, 1, "r.csv:5: the row has 1 fields");
}

TEST_CASE("a kept row that failed still fails the run", "[resume]") {
  Sandbox sandbox;
  const std::string command =
      stream + "--array-size 10 --compiler-flags -fno-such-flag -o r.csv --resume";
  sandbox.run(command);
  const Result again = sandbox.run(command);
  CHECK(again.code == exit_code::failure);
  CHECK_CONTAINS(again.err, "(a kept row): failed");
  CHECK(sandbox.rows("r.csv").size() == 2);
}

TEST_CASE("counts that could not be saved whole are not left, and are missed", "[resume]") {
  Sandbox sandbox;
  const std::string command =
      "histogram openmp even --elements 1000 --bins 50000 --save-counts c.csv --format csv" +
      quickly;
  sandbox.run(command);
  sandbox.limits[RLIMIT_FSIZE] = 20000;
  CHECK(sandbox.run(command + "-o r.csv").code == exit_code::failure);
  CHECK(!fs::exists(sandbox.path("c.csv")));
  CHECK_CONTAINS(sandbox.run(command + "-o r.csv --resume").err, "c.csv is missing");
}

TEST_CASE("a point that was tuned is not searched again", "[resume]") {
  Sandbox sandbox;
  const std::string command = "stream mc-calpin native --kernels copy -o r.csv --resume" + quickly;
  const std::string tuning = command + "--tune --tune-time 0.5 ";
  sandbox.run(tuning + "--array-size 1000");
  const std::string before = sandbox.read("r.csv");
  const Result result = sandbox.run(tuning + "--array-size [1000,2000] --format csv");
  CHECK(sandbox.read("r.csv").starts_with(before));
  CHECK(result.out == sandbox.read("r.csv"));
  CHECK(!contains(result.err, "--array-size 1000:"));
  CHECK_CONTAINS(result.err, "--array-size 2000:");
  CHECK_CONTAINS(sandbox.run(command).err, "from a run with --tune");
}

} // namespace
} // namespace gbench::test
