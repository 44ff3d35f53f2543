#include "support/catch.hpp"
#include "support/run.hpp"

#include <nlohmann/json.hpp>

#include <regex>

namespace gbench::test {
namespace {

const std::string latency = "launch-latency openmp --threads 2 ";
// The timeout is shorter than SuperBench's 15 s, since a busy CPU never gets down to this noise.
const std::string superbench_flags =
    " --throttle-threshold 75.0 --throttle-recovery-delay 0.05 --timeout 1 --min-samples 10 "
    "--stopping-criterion stdrel --min-time 0.01 --max-noise 0.5 --devices 0 ";

/// The lines that hold exactly nvbench's usual cells, after `axes`.
std::ptrdiff_t count_nvbench_lines(const std::string& text, const std::string& axes) {
  const std::string count = R"( *\d+x \|)";
  const std::string time = R"( *[\d.]+ [um]?s \|)";
  const std::string noise = R"( *[\d.]+% \|)";
  const std::regex line("\n\\|" + axes + count + time + noise + time + noise + count + time +
                        "(?=\n)");
  return std::distance(std::sregex_iterator(text.begin(), text.end(), line), {});
}

TEST_CASE("launch latency's switches choose its rows", "[launch]") {
  const CsvRows all = run_ok(latency + "-i 20");
  CHECK(cells(all, "name") == "parallel-region barrier task-graph");
  CHECK(cells(all, "metric") == "sync sync sync");
  CHECK(cells(all, "samples") == "20 20 20");
  CHECK(number(all[0], "p99-time") >= number(all[0], "median-time"));
  CHECK(cells(run_ok(latency + "-k -i 5 -b 3"), "name") == "parallel-region barrier");
  CHECK(cells(run_ok(latency + "-g -i 5 --nodes [1-16:*4]"), "nodes") == "1 4 16");
  check_refused(latency + "-k -N 5", "only the rows of --graph");
  check_refused(latency + "--cold -g", "--cold times one kernel");
  check_refused(latency + "--no-kernel --no-graph", "nothing to measure");
  check_refused(latency + "--event", "launch-latency cuda-hip");
  check_refused(latency + "-i 5 --ntimes 5", "already fixes");
}

TEST_CASE("a graph is timed whole, and a batch per launch", "[launch]") {
  const CsvRows rows = run_ok("launch-latency openmp --threads 1 -t 200 -i 9 -N 10 -b 10");
  CHECK(number(rows.at(1), "best-time") >= 200e-6);
  CHECK(number(rows.at(1), "best-time") < 2000e-6);
  CHECK(number(rows.at(2), "best-time") >= 2000e-6);
}

TEST_CASE("work that did not all run is wrong", "[launch]") {
  Sandbox sandbox;
  check_wrong(sandbox.run(latency + "-g -i 5" +
                          sandbox.plant("launch/cpu.cpp", "task < arguments.repeats",
                                        "task + 1 < arguments.repeats")),
              "100 were launched, but 99 ran");
}

TEST_CASE("sleep lasts its duration, and is wrong if it returns early", "[launch]") {
  const CsvRows rows = run_ok("sleep openmp --duration-us [0:50:25]" + quickly);
  CHECK(cells(rows, "duration-us") == "0 25 50");
  CHECK(number(rows[2], "best-time") >= 50e-6);
  CHECK(number(rows[2], "overhead") == Approx(number(rows[2], "time") - 50e-6));
  CHECK(rows[2].at("cache") == "cold");
  CHECK(run_ok("sleep openmp --list-points").size() == 21);
  check_refused("sleep openmp --duration-us -5", "the least allowed is 0");
  check_refused("sleep openmp --axis Other=5", "'Duration (us)=VALUES'");

  Sandbox sandbox;
  check_wrong(sandbox.run("sleep openmp --threads 1 --duration-us 100000" + quickly +
                          sandbox.plant("launch/busy_wait.hpp", "< ticks", "< ticks / 2")),
              "returned early");
}

TEST_CASE("a right sleep stays right beside the built-in one, however short it is", "[launch]") {
  // The flag makes gbench compare the two, and these waits are about as long as the overhead.
  const CsvRows rows = run_ok("sleep openmp --threads 2 --cache warm --compiler-flags -DSAME "
                              "--duration-us [1-8] --executions 40" +
                              quickly);
  CHECK(rows.size() == 320);
}

TEST_CASE("nvbench's Markdown has exactly nvbench's cells", "[launch]") {
  const Result sleep =
      run("sleep openmp --axis \"Duration (us)=[0:50:25]\" --format nvbench-markdown" +
          superbench_flags);
  CHECK(sleep.code == 0);
  CHECK_CONTAINS(sleep.out, "## sleep_kernel\n\n### [0] ");
  CHECK(count_nvbench_lines(sleep.out + sleep.err, R"( *\d+ \|)") == 3);
  const Result launch = run(latency + "--cold --md stdout" + superbench_flags);
  CHECK_CONTAINS(launch.out, "## kernel_launch");
  CHECK(count_nvbench_lines(launch.out, "") == 1);
  CHECK(count_nvbench_lines(run("sleep openmp --duration-us 5 --ntimes 2 -e 2 --md -").out,
                            R"( *5 \|)") == 2);
  CHECK_CONTAINS(run("sleep openmp --duration-us 5 --ntimes 2 --no-verify --md -").out,
                 "not verified");
}

TEST_CASE("nvbench's JSON and CSV hold the same times as our own", "[launch]") {
  Sandbox sandbox;
  const CsvRows rows =
      sandbox
          .run("stream mc-calpin original --kernels [copy,triad] --array-size [64,0] -s "
               "--ntimes 5 --json r.json --csv r.csv --format csv")
          .rows();
  const nlohmann::json json = nlohmann::json::parse(sandbox.read("r.json"));
  CHECK(json["meta"]["version"]["json"]["string"] == "1.0.0");
  const nlohmann::json& triad = json["benchmarks"][1];
  CHECK(triad["name"] == "triad");
  CHECK(triad["states"][0]["name"] == "Device=0 Elements=64");
  CHECK(triad["states"][1]["is_skipped"] == true);
  CHECK(triad["states"][1]["summaries"].is_null());
  std::map<std::string, std::string> values;
  for (const nlohmann::json& summary : triad["states"][0]["summaries"]) {
    values[summary["tag"]] = summary["data"][0]["value"];
  }
  CHECK(values["nv/cold/time/gpu/mean"] == rows.at(1).at("avg-time"));
  CHECK(values["nv/cold/time/gpu/median"] == rows.at(1).at("median-time"));
  CHECK(values["nv/cold/time/cpu/min"] == rows.at(1).at("cpu-best-time"));
  CHECK(values["nv/batch/time/gpu/mean"] == rows.at(1).at("batch-time"));
  const CsvRows csv = sandbox.rows("r.csv");
  CHECK(cells(csv, "Skipped") == "No Yes No Yes");
  CHECK(csv.at(2).at("GPU Time (sec)") == rows.at(1).at("avg-time"));
}

} // namespace
} // namespace gbench::test
