// What people read: tables in a narrow terminal, --columns, and the help.

#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/run.hpp"

#include <algorithm>

namespace gbench::test {
namespace {

const std::string two_triads = "stream mc-calpin native --array-size [4096,8192] --kernels [triad] "
                               "--ntimes 3 --no-batch ";

struct NarrowSandbox : Sandbox {
  explicit NarrowSandbox(std::size_t columns = 80) : width(columns) {
    environment["COLUMNS"] = std::to_string(columns);
  }

  /// Gives stdout, every line of which must fit.
  std::string shown(const std::string& command) {
    const Result result = run(command);
    INFO(command << '\n' << result.out << result.err);
    CHECK(result.code == 0);
    CHECK(!result.out.empty());
    for (const std::string& line : split(result.out, '\n')) {
      CHECK(display_width(line) <= width);
    }
    return result.out;
  }

  std::size_t width;
};

/// The words of the first line that has this one.
Names line_with(const std::string& text, const std::string& word) {
  for (const std::string& line : split(text, '\n')) {
    if (const Names words = split_words(line); std::ranges::count(words, word) > 0) {
      return words;
    }
  }
  return {};
}

TEST_CASE("every table fits the terminal, and keeps its result", "[terminal]") {
  for (const std::size_t width : {80U, 113U}) {
    NarrowSandbox sandbox(width);
    const std::string full = sandbox.shown(two_triads + "-r full -o stream.csv");
    CHECK_CONTAINS(full, "(GB/s)");
    CHECK_CONTAINS(full, "more; choose with --columns");
    sandbox.shown("stencils openmp basic all --domain 9 8 7 --ntimes 2 -o stencils.csv");
    const std::string both = sandbox.shown("analyze print stream.csv stencils.csv --format table");
    CHECK_CONTAINS(both, "stream mc-calpin native\n");
    CHECK_CONTAINS(both, "\nstencils openmp basic\n");
    CHECK(!contains(both, "MB/s"));
    CHECK_CONTAINS(sandbox.shown("compare stream.csv stream.csv --format table"), "+0.00%");
    CHECK_CONTAINS(sandbox.shown("burn openmp compute --duration 0.2 --format table"), "FLOP/s");
    CHECK_CONTAINS(sandbox.shown("check --only cpu"), "PASS");
    sandbox.shown("devices");
  }
}

TEST_CASE("a pipe gets every column", "[terminal]") {
  const std::string table = run(two_triads + "-r full").out;
  CHECK_CONTAINS(table, "cpu-max-time");
  CHECK(!contains(table, "No room"));
}

TEST_CASE("tables are in GB/s, and files keep STREAM's MB/s", "[terminal]") {
  NarrowSandbox sandbox;
  const std::string table =
      sandbox.shown(two_triads + "--columns array-size,bandwidth -o rows.csv");
  const CsvRow row = sandbox.rows("rows.csv").at(0);
  CHECK(row.at("bandwidth-unit") == "MB/s");
  const double rate = number(row, "bandwidth") / 1000;
  CHECK(std::stod(line_with(table, "4096").at(1)) == Approx(rate).margin(0.051));
  const std::string printed = sandbox.shown(
      "analyze print rows.csv -g array-size -s bandwidth --format table -o printed.csv");
  CHECK(std::stod(line_with(printed, "4096").at(1)) == Approx(rate).margin(0.0051));
  CHECK(number(sandbox.rows("printed.csv").at(0), "bandwidth") == Approx(1000 * rate));
}

TEST_CASE("the settings are those that the user gave or that gbench chose", "[terminal]") {
  const std::string table = run(two_triads + "--format table --seed 7").out;
  for (const char* shown : {"seed 7", "ntimes 3", "vector-size"}) {
    CHECK_CONTAINS(table, shown);
  }
  const std::string full = run(two_triads + "-r full").out;
  for (const char* fixed_default : {"dtype float64", "throttle-threshold"}) {
    CHECK(!contains(table, fixed_default));
    CHECK_CONTAINS(full, fixed_default);
  }
  CHECK_CONTAINS(run(two_triads + "--format table --dtype float64").out, "dtype float64");

  Sandbox sandbox;
  sandbox.run("kernel --new new.cpp");
  CHECK_CONTAINS(sandbox.run("kernel new.cpp --ntimes 2 --format table").out, "problem    n ");
}

TEST_CASE("benchmarks that report different results get a table each", "[terminal]") {
  const std::string tables = run("memory openmp all --size 16KiB --threads 1 --format table").out;
  CHECK_CONTAINS(tables, "memory openmp latency on");
  CHECK_CONTAINS(tables, "memory openmp bandwidth on");
}

TEST_CASE("--columns chooses and orders the columns of stdout", "[terminal]") {
  NarrowSandbox sandbox;
  const std::string copy = "stencils openmp basic copy --domain 9 8 7 --ntimes 2 --no-batch ";
  const Result csv = sandbox.run(copy + "--columns Time,domain,name --format csv -o all.csv");
  CHECK(split(csv.out, '\n').at(0) == "time,domain-0,domain-1,domain-2,name");
  CHECK(csv.rows().at(0).at("time") == sandbox.rows("all.csv").at(0).at("time"));
  CHECK(sandbox.rows("all.csv").at(0).at("status") == "ok");
  CHECK(line_with(sandbox.shown(copy + "--columns samples,name --format table"), "samples") ==
        Names{"samples", "name"});

  // Columns that are asked for are never left out, so the table goes on below.
  const Names times{"time",     "best-time", "median-time",   "median-low",   "median-high",
                    "avg-time", "cpu-time",  "cpu-best-time", "cpu-avg-time", "stop-reason"};
  const std::string parts =
      sandbox.shown(copy + "--format table --columns name," + join(times, ","));
  CHECK(!contains(parts, "No room"));
  CHECK(line_with(parts, "count").at(0) == "copy");

  const Result skipped = sandbox.run(copy + "--format table --columns time -s --vector-size 3");
  CHECK_CONTAINS(skipped.out, "skipped: --vector-size 3");

  check_refused(copy + "--columns tiem", "did you mean time?");
  check_refused(copy + "--columns time,,name", "a name is empty");
  check_refused(copy + "--columns time,time", "named twice");
  check_refused(copy + "--columns time --format json", "another format");
}

TEST_CASE("the help is that of what the command would run", "[terminal]") {
  VariantSandbox sandbox;
  const std::string help = sandbox.run("stream --help").out;
  CHECK_CONTAINS(help, "Usage: gbench stream mc-calpin native");
  CHECK_CONTAINS(help, "--[no-]streaming-stores");
  CHECK(sandbox.run("help stream").out == help);
  CHECK(sandbox.run("help").out == sandbox.run("--help").out);
  CHECK_CONTAINS(sandbox.run("help analyze plot").out, "Usage: gbench analyze plot");
  check_refused("plot results.csv", "`gbench analyze plot`");
}

TEST_CASE("a suggestion is a near one, or there is none", "[terminal]") {
  const Names words{"stream", "histogram", "--halo", "--array-size", "--help", "-e"};
  CHECK(nearest("strema", words) == "stream");
  CHECK(nearest("hist", words) == "histogram");
  CHECK(nearest("--size", words) == "--array-size");
  for (const char* far : {"ram", "--hello-x", "--foo", "-x", "team"}) {
    CHECK(nearest(far, words).empty());
  }
}

} // namespace
} // namespace gbench::test
