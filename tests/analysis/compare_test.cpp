#include "analysis/files.hpp"
#include "support/catch.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace gbench::test {
namespace {

Result compare(const std::string& columns, const std::string& reference,
               const std::string& candidate, const std::string& options = "") {
  Sandbox sandbox;
  sandbox.write("ref.csv", columns + '\n' + reference);
  sandbox.write("new.csv", columns + '\n' + candidate);
  return sandbox.run("compare ref.csv new.csv " + options);
}

std::string verdict(const std::string& reference, const std::string& candidate,
                    const std::string& options = "") {
  return cells(compare("time,noise", reference, candidate, options).rows(), "verdict");
}

TEST_CASE("verdicts heed the threshold and both noises", "[compare]") {
  CHECK(verdict("100,0.001", "100.3,0.001") == "SAME");
  CHECK(verdict("100,0.001", "101,0.001") == "SAME");
  CHECK(verdict("100,0.001", "110,0.001") == "SLOW");
  CHECK(verdict("100,0.001", "90,0.001") == "FAST");
  CHECK(verdict("100,0.2", "110,0.15") == "SAME");
  CHECK(verdict("100,0.2", "110,0.05") == "UNSURE");
  CHECK(verdict("100,inf", "200,0.001") == "UNSURE");
  CHECK(verdict("100,0.001", "110,0.001", "--threshold 12%") == "SAME");
  CHECK(verdict("100,0.001\n90,0.001\n110,0.001", "110,0.001") == "UNSURE");
  const CsvRow row = compare("time,noise", "100,nan", "110,0.5").rows().at(0);
  CHECK(row.at("verdict") == "SLOW");
  CHECK(row.at("note") == "no noise");
  CHECK(number(row, "difference") == 10);
  CHECK(number(row, "change") == Approx(0.1));
}

TEST_CASE("medians and batches are compared apart", "[compare]") {
  const std::string columns = "name,time,median-time,batch-time,pdl";
  const std::string before = "copy,1,4,2,False\nadd,1,4,nan,False\n";
  const std::string after = "copy,9,4,1,True\nadd,9,16,3,True\n";
  const CsvRows rows = compare(columns, before, after).rows();
  CHECK(cells(rows, "measure") == "single single batch");
  CHECK(cells(rows, "verdict") == "SAME SLOW FAST");
  CHECK(cells(compare(columns, before, after, "--batch-threshold 60").rows(), "verdict") ==
        "SAME SLOW SAME");
  const std::string page = compare(columns, before, after, "--format markdown").out;
  CHECK_CONTAINS(page, "- differs: pdl False → True");
  CHECK_CONTAINS(page, "**SLOW**");
  CHECK_CONTAINS(page,
                 "2 matched: 1 SAME, 0 UNSURE, 0 FAST, 1 SLOW; geometric mean of new / ref 2.0000");
  CHECK_CONTAINS(page,
                 "1 matched: 0 SAME, 0 UNSURE, 1 FAST, 0 SLOW; geometric mean of new / ref 0.5000");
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
  CHECK_CONTAINS(table, "array-size 32: in NEW, wrong (a[3])");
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
  CHECK(cells(compare("host,time", "a,1\nb,1\n", "b,2\na,1\n").rows(), "verdict") == "SAME SLOW");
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

TEST_CASE("nvbench's own files compare as nvbench has it", "[peers-files]") {
  const auto summary = [](const std::string& reference, const std::string& candidate) {
    return nlohmann::json::parse(
        run(fmt::format("compare {0}nvbench/{1} {0}nvbench/{2} --format json", peers_files,
                        reference, candidate))
            .out);
  };
  const auto old = summary("2022-ref.json", "2022-new.json");
  CHECK(old["summary"]["single"]["SAME"] == 88);
  CHECK(old["skipped"].size() == 38);
  const auto same_run = summary("h100.csv", "h100.json");
  CHECK(same_run["summary"]["batch"]["SAME"] == 9);
  CHECK(same_run["summary"]["single"]["geometric-mean-ratio"] == 1.0);
}

} // namespace
} // namespace gbench::test
