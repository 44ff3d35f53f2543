// These run on the GPU that gbench finds. Those tagged [cuda] need NVIDIA's back end as well.

#include "gbench/errors.hpp"
#include "gbench/peaks.hpp"
#include "gpu/planted_stream.hpp"
#include "support/catch.hpp"
#include "support/released_kernels.hpp"

#include <chrono>

#include <csignal>
#include <thread>

namespace gbench::test {
namespace {

const std::string gpu_source = "stream/gpu_native.cu";

void run_smoke_tests(Code code, const std::string& options) {
  for (const std::string& command : smoke_tests(DeviceKind::gpu, code)) {
    run_ok(command + options);
  }
}

CsvRow first_gpu() {
  return run("devices --format csv").rows().at(1);
}

int gpu_capability() {
  return compute_capability(first_gpu().at("architecture"));
}

/// The command must give `count` rows. They must be ok on a GPU of `first_capability` or later, and
/// be skipped on an older one.
void check_ok_from(int first_capability, const std::string& command, std::size_t count) {
  const Result result = run(command + " -s");
  INFO(command << '\n' << result.err);
  REQUIRE(result.code == 0);
  const std::string status = gpu_capability() >= first_capability ? "ok" : "skipped";
  CHECK(cells(result.rows(), "status") == join(Names(count, status), " "));
}

TEST_CASE("every GPU kernel verifies", "[gpu]") {
  run_smoke_tests(Code::kernels, "--ntimes 3");
}

TEST_CASE("the burns find no wrong bit", "[gpu][sanitizer]") {
  for (const std::string& command : burn_smoke_tests(DeviceKind::gpu)) {
    run_ok(command);
  }
}

TEST_CASE("a check fails nothing, and warns of a second process", "[gpu][cuda]") {
  const std::string check = "check --only gpu --format csv";
  const Result alone = run(check);
  INFO(alone.out);
  CHECK(alone.code == 0);

  Sandbox other;
  const pid_t process =
      other.start("burn cuda-hip memory --fraction 0.01 --interval 0.1 -o rows.csv");
  REQUIRE(comes_true([&] { return other.lines("rows.csv") > 1; }));
  const Result shared = run(check);
  kill(process, SIGINT);
  std::ignore = other.wait(process);
  CHECK(shared.code == 0);
  CHECK_CONTAINS(shared.out, "conditions,WARN");
  CHECK_CONTAINS(shared.out, "pid ");
}

TEST_CASE("every vendor library verifies", "[gpu][vendor]") {
  run_smoke_tests(Code::vendor_library, "--ntimes 3");
}

TEST_CASE("tensor cores and cuBLASLt verify", "[gpu][cuda][sanitizer]") {
  const bool has_every_type = gpu_capability() == 90;
  for (const std::string& command : nvidia_smoke_tests()) {
    const Result result = run(command + "-s --disable-blocking-kernel" + quickly);
    INFO(command << '\n' << result.err);
    CHECK(result.code == 0);
    CHECK_CONTAINS(cells(result.rows(), "status"), "ok");
    for (const CsvRow& row : result.rows()) {
      const std::string& reason = row.at("reason");
      const bool lacks_type = contains(reason, "needs sm_") || contains(reason, "mma.sync");
      CHECK(row.at("status") == (lacks_type && !has_every_type ? "skipped" : "ok"));
    }
  }
}

TEST_CASE("a gemm whose sizes overflow 32 bits verifies", "[gpu][cuda]") {
  const Result result = run(
      "compute cuda-hip gemm --dtype float16 --shape 70000 70000 64 -s --candidates 1" + quickly);
  INFO(result.err);
  REQUIRE(result.code == 0);
  const CsvRow row = result.rows().at(0);
  const bool is_too_large =
      number(first_gpu(), "memory") < 64e9 && contains(row.at("reason"), "choose a smaller size");
  CHECK(row.at("status") == (is_too_large ? "skipped" : "ok"));
}

TEST_CASE("copies from pageable memory verify", "[gpu]") {
  run_ok("transfer cuda-hip copy-engine --host-memory pageable --size [5,3000001] --ntimes 3");
}

TEST_CASE("the counters see STREAM's traffic", "[gpu][cuda]") {
  const Result result = run(
      gpu_stream + "--kernels triad --array-size 2^26 --counters --metrics sm__cycles_elapsed.avg");
  REQUIRE(result.code == 0);
  if (!contains(result.err, "no counters")) {
    const CsvRow row = result.rows().at(0);
    CHECK(number(row, "dram-bytes") == Approx(number(row, "bytes")).epsilon(0.1));
    CHECK(number(row, "load-efficiency") == Approx(1).epsilon(0.01));
    const double hertz = number(row, "sm__cycles_elapsed.avg") / number(row, "time");
    CHECK(hertz > 0.3e9);
    CHECK(hertz < 4e9);
  }
}

// A sanitizer runs one launch at a time, which the gate cannot wait out.
TEST_CASE("every GPU kernel verifies without the gate", "[gpu][sanitizer]") {
  run_smoke_tests(Code::kernels, quickly + "--disable-blocking-kernel");
}

TEST_CASE("the bulk prefetch stays inside its arrays", "[gpu][cuda][sanitizer]") {
  check_ok_from(90, gpu_stream + "--profile --array-size 100003 --prefetch-distance 8192", 4);
}

TEST_CASE("planted kernels are wrong on the GPU", "[gpu]") {
  Sandbox sandbox;
  check_planted_stream_kernels(sandbox, quickly);
}

TEST_CASE("large sizes and long grids verify", "[gpu]") {
  run_ok(gpu_stream + quickly +
         "--array-size 2^26 --axis [y,z] --block-size 64 --kernels [triad,dot]");
  run_ok(gpu_stream + quickly + "--array-size 2^28 --dtype float32 --kernels dot");
  const Result huge =
      run(gpu_stream + quickly +
          "-s --kernels [copy,read] --array-size [n=2^30,4294967301] --dtype [n=f64,i8]");
  CHECK(huge.code == 0); // skipped on a card that is too small
  CHECK(huge.rows().size() == 4);
  if (number(first_gpu(), "memory") > 64e9) {
    CHECK(cells(huge.rows(), "status") == "ok ok ok ok");
  }
  check_refused(gpu_stream + "--array-size 2^62", "no memory holds");
  check_refused(gpu_stream + "--array-size 2^40", "choose a smaller size");
  check_refused(gpu_stream + "--block-size 2048", "this GPU allows 1024");
}

TEST_CASE("a float32 dot without 1% of its input is wrong", "[gpu]") {
  Sandbox sandbox;
  check_wrong(sandbox.run(gpu_stream + quickly + "--array-size 2^28 --dtype float32 --kernels dot" +
                          sandbox.plant(gpu_source, "sum += terms;",
                                        "sum += block_index() % 100 == 0 ? 0 : terms;")),
              "the sum is wrong");
}

TEST_CASE("sleep never returns early, and a kernel that does is wrong", "[gpu]") {
  const CsvRow row = run_ok("sleep cuda-hip --duration-us 100").at(0);
  CHECK(number(row, "best-time") >= 100e-6);
  CHECK(number(row, "batch-time") >= 100e-6);
  Sandbox sandbox;
  check_wrong(sandbox.run("sleep cuda-hip --duration-us 1000" +
                          sandbox.plant("launch/busy_wait.hpp", "< ticks", "< ticks / 2")),
              "returned early");
}

TEST_CASE("a kernel that faults costs one row, and the sweep goes on", "[gpu][cuda]") {
  Sandbox sandbox;
  const Result result =
      sandbox.run(gpu_stream + quickly + "--kernels copy --array-size [1,2,3]" +
                  sandbox.plant(gpu_source, "output[i] = result;",
                                "output[arguments.size == 2 ? 1ULL << 40U : i] = result;"));
  CHECK(result.code == exit_code::failure);
  CHECK(cells(result.rows(), "status") == "ok failed ok");
  CHECK_CONTAINS(result.err, "illegal memory access");
}

TEST_CASE("a kernel that does not return costs one row, and the sweep goes on", "[gpu]") {
  Sandbox sandbox;
  // Half a minute outlasts the time-out, and still frees a shared GPU if gbench should not. The
  // fault must spare the waits of 300 µs with which gbench checks the last row.
  const Result result =
      sandbox.run("sleep cuda-hip --duration-us [0,10000,5] --hang-timeout 1" + quickly +
                  sandbox.plant("launch/busy_wait.hpp", "< ticks",
                                "< (ticks > 500000 ? ticks * 3000 : ticks)"));
  CHECK(result.code == exit_code::failure);
  CHECK(cells(result.rows(), "status") == "ok failed ok");
  CHECK_CONTAINS(result.err, "has not returned");
}

TEST_CASE("only the worker holds the GPU, and killing it costs one row", "[gpu][cuda]") {
  Sandbox sandbox;
  const pid_t process =
      sandbox.start("sleep cuda-hip --duration-us [1,1e6,2] -o r.csv --ntimes 9 --no-batch");
  REQUIRE(comes_true([&] { return sandbox.lines("r.csv") == 2; }));
  const auto has_driver = [](pid_t one) {
    return contains(read_file(fmt::format("/proc/{}/maps", one)), "/dev/nvidia");
  };
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  const pid_t worker = children_of(process).at(0);
  CHECK(has_driver(worker));
  CHECK(!has_driver(process));
  kill(worker, SIGKILL);
  CHECK(sandbox.wait(process).code == exit_code::failure);
  CHECK(cells(sandbox.rows("r.csv"), "status") == "ok failed ok");
}

TEST_CASE("what a GPU's kernel prints goes to stderr", "[gpu][cuda]") {
  Sandbox sandbox;
  const Result result =
      sandbox.run(gpu_stream + quickly + "--kernels copy --array-size 1" +
                  sandbox.plant(gpu_source, "output[i] = result;",
                                R"(printf("from the GPU\n"); output[i] = result;)"));
  CHECK(cells(result.rows(), "status") == "ok");
  CHECK_CONTAINS(result.err, "from the GPU");
}

TEST_CASE("rows name the GPU's driver and UUID", "[gpu][cuda]") {
  const CsvRow row = run_ok("sleep cuda-hip --duration-us 1" + quickly).at(0);
  CHECK_CONTAINS(run_process({"nvidia-smi", "-L"}).output, row.at("device-uuid") + ")");
  CHECK_CONTAINS(row.at("driver"), "CUDA");
}

TEST_CASE("every GPU benchmark runs the released kernels", "[gpu]") {
  Sandbox sandbox;
  check_released_kernels(sandbox, DeviceKind::gpu, Code::kernels, quickly);
}

TEST_CASE("a damaged kernel cache never reaches the GPU", "[gpu]") {
  Sandbox sandbox;
  sandbox.environment["XDG_CACHE_HOME"] = sandbox.path("cache");
  const std::string command = gpu_stream + "--array-size 1000" + quickly;
  run_ok(sandbox, command);
  for (const fs::directory_entry& file : fs::directory_iterator(sandbox.path("cache/gbench"))) {
    fs::resize_file(file, fs::file_size(file) / 2);
  }
  const Result result = sandbox.run(command);
  CHECK(result.code == 0);
  CHECK_CONTAINS(result.err, "is damaged");
}

TEST_CASE("lazy loading and blocking launches do not hang behind the gate", "[gpu][cuda][vendor]") {
  Sandbox sandbox;
  sandbox.environment["CUDA_MODULE_LOADING"] = "LAZY";
  const std::string cold_start = "stream cuda-hip all --array-size 1000 --dry-runs 0";
  run_ok(sandbox, cold_start); // which compiles
  const auto start = std::chrono::steady_clock::now();
  run_ok(sandbox, cold_start);
  CHECK(std::chrono::steady_clock::now() - start < std::chrono::seconds(10));
  sandbox.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  const Result blocked = sandbox.run(gpu_stream + "--array-size 1000 --kernels copy");
  CHECK(blocked.code == exit_code::failure);
  CHECK_CONTAINS(blocked.err, "--disable-blocking-kernel");
  run_ok(sandbox, gpu_stream + "--array-size 1000 --profile");
}

TEST_CASE("NVIDIA's own options verify", "[gpu][cuda]") {
  const std::string small =
      gpu_stream + "--ntimes 3 --array-size 100003 --kernels [triad,nstream,dot] ";
  run_ok(small + "--load-cache-modifier [n=ca,cg,cs,lu,cv] --store-cache-modifier [n=wb,cg,cs,wt,] "
                 "--vector-size [n=1,2,4,8,16] --dtype i8 --no-launch-bounds");
  run_ok(small + "--compiler nvcc");
  check_ok_from(90, small + "--pdl --prefetch-distance 8192 --shared-memory 4096", 3);
  check_ok_from(80, small + "--gpu-architecture sm_80", 3);
}

} // namespace
} // namespace gbench::test
