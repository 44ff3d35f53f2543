#include "analysis/files.hpp"
#include "support/catch.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace gbench::test {
namespace {

Result compare(const std::string& columns, const std::string& reference,
               const std::string& candidate, const std::string& options = "") {
  Sandbox sandbox;
  sandbox.write("ref.csv", columns + '\n' + reference);
  sandbox.write("new.csv", columns + '\n' + candidate);
  return sandbox.run("compare ref.csv new.csv " + options);
}

/// One run a side on a GPU. Each side is a time in µs, its noise and its samples.
std::string verdict(const std::string& reference, const std::string& candidate,
                    const std::string& options = "") {
  const auto row = [](const std::string& side) { return "cuda," + replaced(side, " µs", "e-6"); };
  return cells(
      compare("backend,time,noise,samples", row(reference), row(candidate), options).rows(),
      "verdict");
}

/// Rows with the columns `executed`, one execution for each time in µs.
const std::string executed = "backend,date,execution,time";
std::string executions(const std::string& backend, const std::vector<double>& times,
                       double factor = 1) {
  std::string text;
  for (std::size_t index = 0; index < times.size(); ++index) {
    text += fmt::format("{},2026-01-01T00:00:00Z,{},{}\n", backend, index,
                        1e-6 * factor * times[index]);
  }
  return text;
}

TEST_CASE("each verdict needs evidence", "[compare]") {
  CHECK(verdict("100 µs,0.001,10", "100.3 µs,0.001,10") == "SAME");
  CHECK(verdict("100 µs,0.001,10", "102 µs,0.001,10") == "SLOW");
  CHECK(verdict("100 µs,0.001,10", "98 µs,0.001,10") == "FAST");
  CHECK(verdict("100 µs,0.001,10", "110 µs,0.001,10", "--threshold 12%") == "SAME");
  // Noise hides a change, and also that there is none.
  CHECK(verdict("100 µs,0.2,10", "110 µs,0.15,10") == "UNSURE");
  CHECK(verdict("100 µs,0.2,10", "100 µs,0.15,10") == "UNSURE");
  CHECK(verdict("100 µs,0.2,10000", "110 µs,0.15,10000") == "SLOW");
  // A process's offset is a large part of a short kernel.
  CHECK(verdict("3 µs,0.001,1000", "3.25 µs,0.001,1000") == "UNSURE");
  CHECK(verdict("100 µs,inf,10", "200 µs,0.001,10") == "UNSURE");
  CHECK(verdict("100 µs,nan,1", "200 µs,nan,1") == "UNSURE");

  const CsvRow row = compare("time,noise", "100,nan", "200,0.01").rows().at(0);
  CHECK(row.at("verdict") + ", " + row.at("note") == "SLOW, no noise");
  CHECK(number(row, "difference") == 100);
  CHECK(number(row, "change") == 1);
  CHECK(number(row, "change-low") > 0);
  CHECK(number(row, "change-high") > 1);
}

TEST_CASE("no floor hides a doubling", "[compare]") {
  for (const std::string device : {"", "cuda", "openmp"}) {
    std::string before;
    std::string after;
    for (int size = 0; size < 3000; ++size) {
      const double time = 1e-8 * std::pow(1.005, size);
      before += fmt::format("{},{},{}\n", device, size, time);
      after += fmt::format("{},{},{}\n", device, size, size % 100 == 0 ? 2 * time : time);
    }
    CHECK_CONTAINS(compare("backend,array-size,time", before, after).err, " 30 SLOW");
  }
  // An earlier release's row, in which a few slow samples have inflated the noise.
  CHECK(cells(compare("backend,median-time,time,best-time,noise,samples", "openmp,100,95,95,1.5,50",
                      "openmp,202,190,190,1.4,50")
                  .rows(),
              "verdict") == "SLOW");
}

TEST_CASE("a floor is for a whole launch, and follows how the row was timed", "[compare]") {
  const auto judged = [](const std::string& columns, const std::string& cell) {
    return cells(compare(columns + ",time", cell + ",2e-7", cell + ",2.2e-7").rows(), "verdict");
  };
  CHECK(judged("backend,loads", "cuda,1") == "UNSURE");
  CHECK(judged("backend,loads", "cuda,1000") == "SLOW");
  CHECK(judged("backend,metric,loads", "cuda,enqueue,1000") == "UNSURE");
  CHECK(judged("device-name,loads", "NVIDIA H100,1000") == "SLOW");
  CHECK(judged("device-name,loads", "AMD EPYC,1000") == "UNSURE");
}

TEST_CASE("one disturbed run neither hides a change nor makes one", "[compare]") {
  for (const std::string backend : {"cuda", "openmp"}) {
    const std::vector<double> disturbed{100, 100, 101, 101, 180};
    const CsvRow row =
        compare(executed, executions(backend, disturbed), executions(backend, disturbed, 1.5))
            .rows()
            .at(0);
    CHECK(row.at("verdict") == "SLOW");
    CHECK(number(row, "change") == Approx(0.5));
    CHECK(row.at("note") == "2 disturbed runs left out");
    for (const std::vector<double>& after : {disturbed, {100, 180, 101}, {100, 180}}) {
      CHECK(compare(executed, executions(backend, {100, 101, 100, 101, 100}),
                    executions(backend, after), "--fail-on-regression")
                .code == 0);
    }
  }
}

TEST_CASE("more executions narrow the interval, and UNSURE says how many settle it", "[compare]") {
  const auto row_of = [](const std::string& backend, std::size_t count) {
    std::vector<double> times;
    while (times.size() < count) {
      times.push_back(times.size() % 2 == 0 ? 4 : 4.01);
    }
    return compare(executed, executions(backend, times), executions(backend, times, 1.05))
        .rows()
        .at(0);
  };
  for (const std::string backend : {"cuda", "openmp"}) {
    double width = HUGE_VAL;
    for (const std::size_t count : {1U, 2U, 3U, 5U, 10U, 20U}) {
      const CsvRow row = row_of(backend, count);
      const double own = number(row, "change-high") - number(row, "change-low");
      CHECK(own < std::exchange(width, own));
    }
  }
  const auto needed = static_cast<std::size_t>(number(row_of("cuda", 1), "executions-needed"));
  CHECK(row_of("cuda", needed - 1).at("verdict") == "UNSURE");
  CHECK(row_of("cuda", needed).at("verdict") == "SLOW");
}

TEST_CASE("executions are observations only if each had a process of its own", "[compare]") {
  const auto counted = [](const std::string& columns, const std::string& cell) {
    const std::string rows = fmt::format("{0},0,1\n{0},1,1\n{0},2,1\n", cell);
    return cells(compare(columns + ",execution,time", rows, rows).rows(), "ref-executions");
  };
  CHECK(counted("date", "2026-01-01T00:00:00Z") == "3");
  CHECK(counted("gbench-version", "0.1.0") == "1");
  CHECK(counted("date,profile", "2026-01-01T00:00:00Z,True") == "1");
}

TEST_CASE("dates, drivers, UUIDs, warnings and tags tell no rows apart", "[compare]") {
  const CsvRows rows = compare("date,driver,device-uuid,warnings,tag-commit,time",
                               "2026-01-01,1,a,,1e10,1\n2026-01-02,2,b,hot,007,1\n",
                               "2026-01-03,3,c,,x,1\n2026-01-04,3,c,,y,1\n")
                           .rows();
  CHECK(cells(rows, "ref-executions") + cells(rows, "new-executions") == "22");
}

TEST_CASE("medians and batches are compared apart", "[compare]") {
  const std::string columns = "backend,name,time,median-time,batch-time,pdl";
  const std::string before = "cuda,copy,1,4,2,False\ncuda,add,1,4,nan,False\n";
  const std::string after = "cuda,copy,9,4,1,True\ncuda,add,9,16,3,True\n";
  const CsvRows rows = compare(columns, before, after).rows();
  CHECK(cells(rows, "measure") == "single single batch");
  CHECK(cells(rows, "verdict") == "SAME SLOW FAST");
  CHECK(cells(compare(columns, before, after, "--batch-threshold 60").rows(), "verdict") ==
        "SAME SLOW SAME");
  const std::string page = compare(columns, before, after, "--format markdown").out;
  CHECK(page.starts_with("## Regression: 1 slower, 1 faster, 1 the same\n"));
  CHECK_CONTAINS(page, "- differs: pdl False → True");
  CHECK(page.find("**SLOW**") < page.find("**FAST**"));
  CHECK(page.find("**FAST**") < page.find("<details>"));
  CHECK(page.find("| SAME") > page.find("<details>"));
  CHECK_CONTAINS(page,
                 "2 matched: 1 SAME, 0 UNSURE, 0 FAST, 1 SLOW; geometric mean of new / ref 2.0000");
  CHECK_CONTAINS(page,
                 "1 matched: 0 SAME, 0 UNSURE, 1 FAST, 0 SLOW; geometric mean of new / ref 0.5000");
}

TEST_CASE("the comment fits a pull request, whatever the rows hold", "[compare]") {
  std::string before;
  std::string after;
  for (int size = 0; size < 3000; ++size) {
    before += fmt::format("a|</details>,{},1,ok,\n", size);
    after += size % 3 == 2
                 ? fmt::format("a|</details>,{},nan,wrong,{}\n", size, std::string(5000, 'x'))
                 : fmt::format("a|</details>,{},{},ok,\n", size, 1 + (size % 3));
  }
  const std::string page =
      compare("name,array-size,time,status,reason", before, after, "--format markdown").out;
  CHECK(page.size() < 65536);
  CHECK(page.find("</details>") == page.rfind("</details>"));
  CHECK_CONTAINS(page, R"(| a\|\</details\>, array-size 1 )");
  CHECK_CONTAINS(page, "more rows are left out");
}

TEST_CASE("a gate cannot pass by losing rows", "[compare]") {
  const auto codes = [](const std::string& before, const std::string& after) {
    Names found;
    for (const std::string gate : {"", "--fail-on-regression", "--fail-on-missing"}) {
      found.push_back(std::to_string(
          compare("array-size,time,status", "1,1,ok\n" + before, "1,1,ok\n" + after, gate).code));
    }
    return join(found, "");
  };
  CHECK(codes("2,1,ok\n", "2,nan,wrong\n") == "040");
  CHECK(codes("2,nan,wrong\n", "2,nan,wrong\n") == "040");
  CHECK(codes("", "2,nan,wrong\n") == "040");
  CHECK(codes("2,1,ok\n", "2,nan,failed\n") == "040");
  CHECK(codes("2,1,ok\n2,1,ok\n", "2,1,ok\n2,nan,failed\n") == "040");
  CHECK(codes("2,nan,failed\n", "2,nan,failed\n") == "000");
  CHECK(codes("2,nan,wrong\n", "2,1,ok\n") == "000");
  CHECK(codes("2,1,ok\n", "") == "004");
  CHECK(codes("2,1,ok\n", "2,nan,skipped\n") == "004");
  CHECK(codes("2,nan,skipped\n", "") == "000");
  CHECK(codes("", "2,1,ok\n") == "000");
  CHECK(compare("time,status", "1,ok\n", "nan,wrong\n", "--fail-on-regression").code == 4);
  CHECK(compare("time,status", "1,ok\n", "", "--fail-on-missing").code == 4);
  CHECK(compare("time,status", "1,ok\n", "", "--fail-on-regression").code == 1);
}

TEST_CASE("a wrong row fails the gate in nvbench's JSON too", "[compare]") {
  Sandbox sandbox;
  const std::string command = "stream mc-calpin original --kernels copy --array-size 7" + quickly;
  sandbox.run(command + "--json ref.json");
  sandbox.run(
      command + "--json new.json" +
      sandbox.plant("stream/cpu_original.cpp", "a[i] = apply_at<op>(a, b, c, i);", "a[i] = 0;"));
  CHECK(sandbox.run("compare ref.json new.json --fail-on-regression").code == 4);
}

TEST_CASE("--by pairs the sides within each process", "[compare]") {
  // The processes differ by far more than the sides do.
  std::string text = "date,execution,backend,array-size,kernel-dir,time\n";
  for (int execution = 0; execution < 10; ++execution) {
    for (const auto& [folder, factor] : {std::pair{"old", 1.0}, {"new", 1.1}, {"best", 0.8}}) {
      text += fmt::format("2026-01-01T00:00:00Z,{},openmp,8,{},{}\n", execution, folder,
                          factor * (1 + (0.2 * execution)));
    }
  }
  const Result result = run_on(text, "compare a.csv --by kernel-dir --fail-on-regression");
  CHECK(result.code == 4);
  CHECK(cells(result.rows(), "kernel-dir") == "new best");
  CHECK(cells(result.rows(), "verdict") == "SLOW FAST");
  CHECK(number(result.rows().at(0), "change") == Approx(0.1));
  CHECK_CONTAINS(run_on(text, "compare a.csv --by kernel-dir --format table").out,
                 "kernel-dir best");
  for (const auto& [words, cause] : {std::pair{"--by array-size", "only one value"},
                                     {"--by time", "is a result"},
                                     {"--by kernel-dri", "did you mean kernel-dir"},
                                     {"", "needs REF NEW"},
                                     {"a.csv --by kernel-dir", "name only one"}}) {
    const Result refused = run_on(text, fmt::format("compare a.csv {}", words));
    CHECK(refused.code == 2);
    CHECK_CONTAINS(refused.err, cause);
  }
}

TEST_CASE("the winners of two searches are compared, and searches are not paired", "[compare]") {
  const std::string columns = "backend,block-size,variant,time,status";
  const Result result = compare(columns, "cuda,256,default,2,ok\ncuda,512,tuned,1,ok\n",
                                "cuda,64,trial,nan,failed\ncuda,32,trial,nan,failed\n"
                                "cuda,256,default,2,ok\ncuda,128,tuned,1.4,ok\n",
                                "--fail-on-missing");
  CHECK(result.code == 0);
  CHECK(cells(result.rows(), "verdict") == "SAME SLOW");

  std::string text = "date,execution,variant,kernel-dir,time\n";
  for (int row = 0; row < 6; ++row) {
    text += fmt::format("2026-01-01,{},default,{},1\n", row % 3, row < 3 ? "old" : "new");
  }
  CHECK_CONTAINS(run_on(text, "compare a.csv --by kernel-dir --format table").out, "3 a side");
}

TEST_CASE("--by leaves out the kernels that lack the column", "[compare]") {
  const std::string text = "name,compiler-flags,time\nsleep,,1\ncopy,-DA,1\ncopy,-DB,2\n";
  CHECK(cells(run_on(text, "compare a.csv --by compiler-flags").rows(), "change") == "1.0");
  CHECK(cells(run_on(replaced(text, "sleep", "copy"), "compare a.csv --by compiler-flags").rows(),
              "change") == "0.0 1.0");
}

TEST_CASE("--by serves any column", "[compare]") {
  Sandbox sandbox;
  sandbox.run("stream mc-calpin all --kernels [copy,add] --array-size 64B --dtype [f64,f32] "
              "--tag commit=a -o runs/a.csv" +
              quickly);
  sandbox.run("stream mc-calpin all --kernels [copy,add] --array-size 64B --dtype [f64,f32] "
              "--tag commit=b -o runs/b.json" +
              quickly);
  for (const std::string column : {"name", "benchmark-name", "dtype", "tag-commit", "file"}) {
    const Result result = sandbox.run("compare runs --fail-on-missing --by " + column);
    INFO(column << '\n' << result.err);
    CHECK(result.code == 0);
    CHECK(result.rows().size() == (column == "tag-commit" || column == "file" ? 8 : 4));
  }
  sandbox.run("stencils openmp basic copy --domain 9 [8,16] 7 -o s.csv" + quickly);
  CHECK(cells(sandbox.run("compare s.csv --by domain").rows(), "domain-1") == "16");
}

TEST_CASE("only a regression fails, only on request, and always with 4", "[compare]") {
  std::string fast;
  std::string slow;
  for (int size = 0; size < 256; ++size) {
    fast += fmt::format("{},1\n", size);
    slow += fmt::format("{},2\n", size);
  }
  CHECK(compare("array-size,time", fast, slow).code == 0);
  CHECK(compare("array-size,time", slow, fast, "--fail-on-regression").code == 0);
  CHECK(compare("array-size,time", fast, slow, "--fail-on-regression").code == 4);
  CHECK(compare("array-size,time", fast, slow, "-f \"array-size < 3\"").rows().size() == 3);
}

TEST_CASE("what is not compared is counted and listed", "[compare]") {
  const std::string columns = "array-size,time,status,reason";
  const std::string before = "16,1,ok,\n20,1,ok,\n24,1,ok,\n32,1,ok,\n";
  const std::string after = "20,1,ok,\n28,1,ok,\n32,nan,wrong,a[3]\n";
  const auto json = nlohmann::json::parse(compare(columns, before, after, "--format json").out);
  CHECK(json["summary"]["single"]["matches"] == 1);
  CHECK(json["rows"][0]["array-size"] == 20);
  CHECK(json["unmatched"].size() == 3);
  CHECK(json["skipped"][0]["reason"] == "wrong (a[3])");
  const std::string table = compare(columns, before, after, "--format table").out;
  CHECK_CONTAINS(table, "2 unmatched, only in REF\n  array-size 16\n  array-size 24\n");
  CHECK_CONTAINS(table, "1 wrong or newly failed in NEW\n  array-size 32: wrong (a[3])");
  CHECK_CONTAINS(compare(columns, before, after).err, "1 unmatched, only in NEW");
  CHECK(compare(columns, before, "28,1,ok,\n").code == 1);
}

TEST_CASE("tuning and devices take part only to tell a file's rows apart", "[compare]") {
  const std::string columns = "benchmark-name,device-name,array-size,block-size,vector-size,time";
  const std::string native = "stream cuda-hip native,A,8,";
  const auto changes = [&](const std::string& before, const std::string& after) {
    return cells(compare(columns, before, after).rows(), "change");
  };
  CHECK(changes(native + "64,1,1\n", "stream cuda-hip vendor,B,8,nan,nan,2\n") == "1.0");
  CHECK(changes(native + "64,1,1\n" + native + "128,1,2\n",
                native + "128,4,3\n" + native + "64,4,3\n") == "2.0 0.5");
  CHECK(changes("stream cuda-hip vendor,A,8,nan,nan,1\n",
                native + "64,1,2\n" + native + "128,1,3\n") == "1.0 2.0");
  CHECK(compare(columns, native + "64,1,1\n", "histogram cuda-hip even native,A,8,64,1,1\n").code ==
        1);
  // STREAM's axis is tuning, and a stencil's is part of the problem.
  const std::string with_axis = "benchmark-name,axis,time";
  CHECK(compare(with_axis, "stream cuda-hip native,x,1\n", "stream cuda-hip native,y,1\n").code ==
        0);
  CHECK(compare(with_axis, "stencils openmp basic onesided-average,0,1\n",
                "stencils openmp basic onesided-average,1,1\n")
            .code == 1);
}

TEST_CASE("jobs on other hosts compare, and histograms of other data do not", "[compare]") {
  CHECK(cells(compare("host,time", "a,1\nb,1\n", "c,2\nd,2\n").rows(), "verdict") == "SLOW");
  CHECK(cells(compare("host,time", "a,1\nb,1\n", "b,2\na,1\n").rows(), "verdict") == "UNSURE SLOW");
  CHECK(cells(compare("host,time", "a,1\nb,1\nc,1\n", "c,1\nd,2\ne,2\n").rows(), "verdict") ==
        "SLOW");
  CHECK(compare("gbench-version,input,time", "0.1.0,,1\n", "0.1.0,in.bin,1\n").code == 1);
}

TEST_CASE("the files of different tools, and folders, compare", "[compare]") {
  Sandbox sandbox;
  REQUIRE(sandbox.run("sleep openmp --duration-us [5,9] -o runs/a.json --csv nvbench.csv" + quickly)
              .code == 0);
  CHECK(cells(sandbox.run("compare nvbench.csv runs").rows(), "change") == "0.0 0.0");
  sandbox.write("sbench.csv", ",time,domain-0,benchmark-name\n0,2.0,64,stencil_benchmarks."
                              "benchmarks_collection.stencils.cuda_hip.basic.OnesidedAverage\n");
  sandbox.write("own.csv", "name,time,domain-0,benchmark-name\ncopy,1,64,stencils openmp basic "
                           "copy\nonesided-average,1,64,stencils openmp basic onesided-average\n");
  CHECK(cells(sandbox.run("compare sbench.csv own.csv").rows(), "name") == "onesided-average");
}

TEST_CASE("nvbench's own files of unchanged code show no change", "[peers-files]") {
  const auto summary = [](const std::string& reference, const std::string& candidate) {
    return nlohmann::json::parse(
        run(fmt::format("compare {0}nvbench/{1} {0}nvbench/{2} --format json", peers_files,
                        reference, candidate))
            .out);
  };
  const auto old = summary("2022-ref.json", "2022-new.json");
  CHECK(old["summary"]["single"]["matches"] == 88);
  CHECK(old["summary"]["single"]["SLOW"] == 0);
  CHECK(old["summary"]["single"]["FAST"] == 0);
  CHECK(old["skipped"].size() == 38);
  const auto same_run = summary("h100.csv", "h100.json");
  CHECK(same_run["summary"]["batch"]["matches"] == 9);
  const auto again = summary("h100.json", "h100-again.json");
  CHECK(again["verdict"].get<std::string>().starts_with("No regression"));
  CHECK(again["summary"]["single"]["FAST"] == 0);
  CHECK(same_run["summary"]["single"]["geometric-mean-ratio"] == 1.0);
}

} // namespace
} // namespace gbench::test
