#include "analysis/files.hpp"
#include "support/catch.hpp"

#include <fmt/core.h>

namespace gbench::test {
namespace {

/// A file for each night. Their names sort against their dates. `copy` stays flat, and `triad`
/// takes these times.
class Nights : public Sandbox {
public:
  explicit Nights(const std::vector<double>& factors) {
    for (std::size_t night = 0; night < factors.size(); ++night) {
      const double jitter = 1 + (0.001 * static_cast<double>(night * 7 % 3));
      std::string text = "name,time,batch-time,status,backend,date,tag-commit\n";
      for (const auto& [name, factor] : {std::pair{"copy", 1.0}, {"triad", factors[night]}}) {
        text += fmt::format("{0},{1},{1},{2},cuda,2026-03-{3:02}T02:00:00Z,0{3}\n", name,
                            1e-3 * jitter * factor, factor > 0 ? "ok" : "wrong", night + 1);
      }
      write(fmt::format("runs/{}.csv", 99 - night), text);
    }
  }

  Result history(const std::string& options = "") {
    return run("analyze history runs --fail-on-regression " + options);
  }
};

TEST_CASE("history names the first run at a new level, with its tags", "[history]") {
  Nights nights({1, 1, 1, 1, 1, 1.05, 1.05, 1.05});
  const Result result = nights.history();
  CHECK(result.code == 4);
  REQUIRE(result.rows().size() == 1);
  const CsvRow step = result.rows().front();
  CHECK(step.at("date") == "2026-03-06T02:00:00Z");
  CHECK(step.at("file") == "runs/94.csv");
  CHECK(step.at("tag-commit") == "06");
  CHECK(step.at("name") == "triad");
  CHECK(number(step, "change") == Approx(0.05).margin(0.002));
  CHECK_CONTAINS(nights.history("--format table").out, "runs/94.csv, commit=06");
  CHECK(nights.history("--threshold 6").code == 0);
  CHECK(nights.history("-f \"name == 'copy'\"").code == 0);
  CHECK(nights.run("analyze history runs").code == 0);

  nights.history("-o trends.html -o steps.json");
  const std::string page = nights.read("trends.html");
  CHECK_CONTAINS(page, "<svg");
  CHECK(page.find("aria-label=\"triad\"") < page.find("aria-label=\"copy\""));
  CHECK_CONTAINS(nights.read("steps.json"), R"("file":"runs/94.csv")");
}

TEST_CASE("the gate fails only while the latest level is the slower", "[history]") {
  const Result mended = Nights({1, 1, 1, 1, 1.2, 1.2, 1.2, 1, 1, 1}).history();
  CHECK(mended.code == 0);
  CHECK(cells(mended.rows(), "tag-commit") == "05 08");
  CHECK(Nights({1, 1, 1, 0.8, 0.8, 0.8, 0.9, 0.9}).history().code == 4);
  CHECK(Nights({1, 1, 1, 1, 1, NAN}).history().code == 4);
  CHECK(Nights({1, 1, NAN, 1, 1, 1}).history().code == 0);
}

TEST_CASE("one disturbed run is no step, and too few runs give no verdict", "[history]") {
  for (const std::vector<double>& factors :
       {std::vector{1.8, 1., 1., 1., 1., 1.}, {1, 1, 1, 1.8, 1, 1}, {1, 1, 1, 1, 1, 1.8}}) {
    const Result result = Nights(factors).history();
    CHECK(result.code == 0);
    CHECK(result.rows().empty());
    CHECK(contains(result.err, "UNSURE until more runs confirm it: triad") == (factors.back() > 1));
  }
  CHECK_CONTAINS(Nights({1, 2, 2}).history().err, "UNSURE: 2 cases over 3 runs");
  const Result single = Nights({1}).history();
  CHECK(single.code == 1);
  CHECK_CONTAINS(single.err, "needs several runs");
}

TEST_CASE("the files of one command's ranks are one run", "[history]") {
  // The second node is always 3% slower, and `last` is its row on the last night.
  const auto judged = [](const std::string& last, bool same_nodes = true) {
    Sandbox sandbox;
    for (int night = 1; night <= 9; ++night) {
      for (int rank = 0; rank < 2; ++rank) {
        const std::string usual =
            fmt::format("{},ok", (night > 6 && !same_nodes ? 2 : 1) + (0.03 * rank));
        sandbox.write(fmt::format("runs/{}.{}.csv", night, rank),
                      fmt::format("backend,time,status,rank,host,date\n"
                                  "cuda,{0},{1},n{2},2026-01-0{3}T02:00:0{1}Z\n",
                                  night == 9 && rank == 1 && same_nodes ? last : usual, rank,
                                  rank + (same_nodes ? 0 : 2 * night), night));
      }
    }
    const Result result = sandbox.run("analyze history runs --fail-on-regression");
    return fmt::format("{} steps, {}", result.rows().size(), result.code);
  };
  CHECK(judged("1.03,ok") == "0 steps, 0");
  CHECK(judged("2,ok") == "0 steps, 0");
  CHECK(judged("nan,wrong") == "0 steps, 4");
  CHECK(judged("", false) == "1 steps, 4");
}

TEST_CASE("neither a mended step nor a retired case fails the gate", "[history]") {
  Sandbox sandbox;
  for (int run = 0; run < 18; ++run) {
    // The batches of `a` get slower, and then all of it faster. `b` and `c` end badly, long ago.
    const double single = run < 12 ? 1 : 0.8;
    std::string text = fmt::format("backend,name,time,batch-time,status\ncuda,a,{},{},ok\n", single,
                                   run >= 6 && run < 12 ? 1.1 : single);
    text += run < 8 ? fmt::format("cuda,b,{},nan,ok\n", 1 + (run / 4)) : "";
    text += run == 2 ? "cuda,c,nan,nan,wrong\n" : "";
    sandbox.write(fmt::format("runs/{}.csv", run), text);
  }
  const Result result = sandbox.run("analyze history runs --fail-on-regression");
  CHECK(result.code == 0);
  CHECK(cells(result.rows(), "name") == "b a a");
  CHECK_CONTAINS(result.err, "2 no longer run");
}

TEST_CASE("runs without a date go by their context's, or else by name", "[history]") {
  Sandbox sandbox;
  for (int run = 7; run < 13; ++run) {
    const int time = run < 10 ? 1 : 2;
    sandbox.write(fmt::format("named/run-{}.csv", run),
                  fmt::format("backend,time\ncuda,{}\n", time));
    sandbox.write(fmt::format("dated/{}.json", 99 - run),
                  fmt::format(R"({{"context": {{"date": "2026-01-{:02}T00:00:00Z"}},
                                   "rows": [{{"backend": "cuda", "time": {}}}]}})",
                              run, time));
    // As a spreadsheet saves a date.
    sandbox.write(fmt::format("saved/{}.csv", 99 - run),
                  fmt::format("Backend;Time;Date\r\ncuda;{};2026-01-{:02} 00:00\r\n", time, run));
  }
  for (const auto& [folder, file] : {std::pair{"named", "named/run-10.csv"},
                                     {"dated", "dated/89.json"},
                                     {"saved", "saved/89.csv"}}) {
    const CsvRows rows = sandbox.run(fmt::format("analyze history {}", folder)).rows();
    CHECK(cells(rows, "file") + " " + cells(rows, "change") == file + std::string(" 1.0"));
  }
  sandbox.write("saved/1.csv", "time,date\n1,01/02/26\n");
  CHECK_CONTAINS(sandbox.run("analyze history saved").err, "the date '01/02/26' is ambiguous");
}

TEST_CASE("rows have the command's date, their tags and their median's interval", "[history]") {
  Sandbox sandbox;
  const std::string sleep = "sleep openmp --duration-us [1,2] --ntimes 30 --no-batch ";
  const CsvRows rows = run_ok(
      sandbox, sleep + "-e 2 --tag commit=1e10 --tag note==A,B -o runs/{date}.csv --format csv");
  const std::string date = rows[0].at("date");
  CHECK(date.size() == std::string("2026-01-31T23:59:00Z").size());
  CHECK(cells(rows, "date") == join(Names(4, date), " "));
  CHECK(fs::exists(sandbox.path("runs/" + replaced(date, ":", "") + ".csv")));
  CHECK(number(rows[0], "median-low") <= number(rows[0], "median-time"));
  CHECK(number(rows[0], "median-high") >= number(rows[0], "median-time"));
  CHECK(number(rows[0], "median-high") <= number(rows[0], "max-time"));
  const CsvRow read =
      sandbox.run("analyze print runs -s tag-commit -s tag-note -s file").rows().at(0);
  CHECK(read.at("tag-commit") + " " + read.at("tag-note") == "1e10 '=A,B");
  CHECK(read.at("file").starts_with("runs/"));

  sandbox.run(sleep + "--tag commit=a -o r.csv");
  sandbox.run(sleep + "--tag commit=b -o r.csv --resume -e 2");
  CHECK(cells(sandbox.rows("r.csv"), "tag-commit") == "a a b b");
  CHECK(sandbox.run("analyze print r.csv runs -a -s time").rows().size() == 2);
  check_refused(sleep + "--tag commit", "write NAME=VALUE");
  check_refused(sleep + "--tag a=1 --tag A=2", "given twice");
  check_refused(sleep + "-o {date}.csv --resume", "never a file to continue");
}

} // namespace
} // namespace gbench::test
