#include "analysis/files.hpp"
#include "support/catch.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace gbench::test {
namespace {

std::string one_word(const std::string& text) {
  return (std::ostringstream() << ' ' << std::quoted(text)).str();
}

Result print(const std::string& options) {
  return run_on(small_sweep, "analyze print a.csv " + options);
}

TEST_CASE("--sort goes by the first column, and an empty table keeps its header", "[print]") {
  const std::string file = "name,time,samples\na,3,1\nb,1,3\nc,2,2\n";
  const std::string command = "analyze print a.csv ";
  CHECK(cells(run_on(file, command + "-s time -s samples --sort").rows(), "row") == "1 2 0");
  CHECK(cells(run_on(file, command + "-s samples -s time --sort").rows(), "row") == "0 2 1");
  CHECK(run_on(file, command + R"(-f "time > 10")").out == "row,name,time,samples\n");
  CHECK(cells(print(R"(-s name -f "array-size == 4096")").rows(), "row") == "2 3");
}

TEST_CASE("filters follow pandas' query", "[print]") {
  for (const auto& [filter, rows] : std::vector<std::pair<std::string, std::string>>{
           {"`array-size` == 4096", "2 3"},
           {"array-size == 2**12", "2 3"},
           {"array-size-1 == 1_023", "0 1"},
           {"1024 < array-size <= 4096", "2 3"},
           {"name == 'copy' & array-size > 1024 | row == 1", "1 2 4"},
           {R"(not name == "copy" and ~(time > 2e-3))", "1 5"},
           {"name in ['copy'] and array-size not in (1024, 4096,)", "4"},
           {"array-size != [1024, 4096]", "4 5"},
           {"not verify", "3"},
           {"abs(row - 2) == 1", "1 3"},
           {"verify == False or index == 0", "0 3"},
           {"-2**2 == -4 and 2**3**2 == 512 and -7 // 2 == -4 and -7 % 3 == 2 and row < 1", "0"},
           {"bandwidth * time / 2 + 1 >= 9", "3 4"},
           {"name.str.startswith('tr') and `name`.str.endswith('ad')", "1 3 5"},
           {"name.str.contains('^C.p', case=False)", "0 2 4"},
           {"reason.str.contains('.', regex=False) or time != time", "5"},
           {"time.isna() or reason != ''", "5"},
           {"block-size.isin([64]) and time.notna()", "0 1 2"}}) {
    INFO(filter);
    CHECK(cells(print("-s name -f" + one_word(filter)).rows(), "row") == rows);
  }
}

TEST_CASE("a bad filter points at the place", "[print]") {
  CHECK(print("-f \"time > 1 and arary-size < 4\"").err ==
        "gbench: error: --filter: there is no column 'arary-size'; did you mean array-size?\n"
        "        time > 1 and arary-size < 4\n"
        "                     ^\n");
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '(') + "verify" + std::string(depth, ')');
  };
  CHECK(print("-f " + nested(200)).code == 0);
  for (const auto& [filter, cause] : std::vector<std::pair<std::string, std::string>>{
           {"time >", "a value is missing"},
           {"(time > 1", ") is missing"},
           {"time = 1", "write =="},
           {"name == 'a", "never closed"},
           {"name == copy", "text takes quotes"},
           {"time", "a condition is needed"},
           {"name < 3", "text with a number"},
           {"name + 1 > 2", "this is text"},
           {"time > 2^3", "** for a power"},
           {"name.str.contains('(')", "no regular expression"},
           {"name.str.contains('c{4294967297}opy')", "too large"},
           {"name.str.contains('c{1,4294967297}opy')", "too large"},
           {"time.str.contains('1')", "no text"},
           {nested(201), "more than 200 deep"},
           {std::string(50000, '~') + "verify", "more than 200 deep"}}) {
    const Result result = print("-f" + one_word(filter));
    CHECK(result.code == 2);
    CHECK_CONTAINS(result.err, cause);
  }
}

TEST_CASE("print filters, drops constants, groups, unstacks, selects and sorts", "[print]") {
  CHECK(print("-f \"row in [0, 2]\"").out ==
        "row,bandwidth,percent-of-peak,time,array-size\n0,1000.5,10.005,0.001,1024\n2,3000.0,30.0,"
        "0.003,4096\n");
  CHECK(print("-g name -g array-size -u -s time").out ==
        "name,1024,4096,16384\ncopy,0.001,0.003,0.005\ntriad,0.002,0.004,nan\n");
  CHECK(cells(print("-s block-size -s time --sort -f \"row > 1\"").rows(), "row") == "2 3 4 5");
  CHECK(cells(print("-g array-size -s percent-of-peak --aggregation std --sort").rows(),
              "array-size") == "1024 4096 16384");
  CHECK(print("-f \"name == 'copy'\" -g name -s time").out == "name,time\ncopy,0.003\n");
  CHECK(print("-a -s time -f \"row < 3\"").out ==
        "name,array-size,time\ncopy,1024,0.001\ncopy,4096,0.003\ntriad,1024,0.002\n");
  CHECK(print("-c -s device-name -s compiler-flags").out ==
        ",0\ncompiler-flags,'-O2\ndevice-name,GPU A\n");
  CHECK(print("--non-common --no-auto-group --dont-unstack --no-sort").out == print("").out);
  CHECK(cells(print("-f \"row == 2\"").rows(), "bandwidth") == "3000.0");
  for (const auto& [how, value] : std::map<std::string, double>{{"median", 3000},
                                                                {"mean", 3000},
                                                                {"min", 2000},
                                                                {"max", 4000},
                                                                {"std", 1414.213562},
                                                                {"count", 2},
                                                                {"sum", 6000}}) {
    CHECK(number(print("-g name -s bandwidth --aggregation " + how).rows().at(1), "bandwidth") ==
          Approx(value));
  }
}

TEST_CASE("a filter that matches nothing gives an empty table and a note", "[print]") {
  for (const std::string options :
       {"", "-c", "-a", "-g name -g array-size -u -s time --sort --format table"}) {
    const Result result = print("-f \"time > 1\" " + options);
    CHECK(result.code == 0);
    CHECK(!contains(result.out, "copy"));
    CHECK_CONTAINS(result.err, "none of the 6 rows");
  }
}

TEST_CASE("print writes each format, with units for people", "[print]") {
  Sandbox sandbox;
  sandbox.write("a.csv", replaced(small_sweep, "copy", "c|*"));
  const Result result =
      sandbox.run("analyze print a.csv -g name -s bandwidth -s time -o t.csv -o t.json -o t.md");
  CHECK_CONTAINS(result.out,
                 "name   bandwidth (GB/s)      time\nc|*               3.000  3.000 ms\n");
  CHECK(cells(sandbox.rows("t.csv"), "time") == "0.003 0.003");
  CHECK(nlohmann::json::parse(sandbox.read("t.json"))["rows"][1]["name"] == "triad");
  CHECK_CONTAINS(sandbox.read("t.md"), R"(| c\|\* |)");
}

TEST_CASE("rates in different units are not pooled as they are", "[print]") {
  const Result result = run_on("name,bandwidth,bandwidth-unit\ncopy,2000,MB/s\ncopy,4,GB/s\n",
                               "analyze print a.csv -g name -s bandwidth");
  CHECK(result.out == "name,bandwidth\ncopy,3.0\n");
  CHECK_CONTAINS(result.err, "GB/s");
}

TEST_CASE("print refuses what cannot act", "[print]") {
  for (const auto& [options, cause] :
       std::map<std::string, std::string>{{"-u", "--unstack acts on groups"},
                                          {"--aggregation max", "acts on groups"},
                                          {"-c -g name", "--common"},
                                          {"-s bandwith", "did you mean bandwidth?"},
                                          {"-g time -s name", "text has no median"},
                                          {"-o a.csv", "is an input"},
                                          {"--grop name", "did you mean --group?"}}) {
    const Result result = print(options);
    CHECK(result.code == 2);
    CHECK_CONTAINS(result.err, cause);
  }
  check_refused("analyze print", "needs FILE...");
  check_refused("analyze pirnt", "did you mean print?");
}

TEST_CASE("print reproduces sbench-analyze's outputs", "[peers-files]") {
  int compared = 0;
  for (const auto& entry : fs::directory_iterator(peers_files + "sbench/print")) {
    if (fs::path path = entry.path(); path.extension() == ".args") {
      std::string command = "analyze print " + peers_files + "sbench/example.csv";
      for (const auto& word : nlohmann::json::parse(read_file(path))) {
        command += one_word(word);
      }
      CsvRows rows = run(command).rows();
      CsvRows expected = parse_csv(read_file(path.replace_extension(".csv")));
      INFO(command);
      // pandas leaves equal values in no particular order.
      if (contains(command, "--sort")) {
        CHECK(cells(rows, "bandwidth") == cells(expected, "bandwidth"));
        std::ranges::sort(rows);
        std::ranges::sort(expected);
      }
      CHECK(rows == expected);
      ++compared;
    }
  }
  CHECK(compared > 0);
}

} // namespace
} // namespace gbench::test
