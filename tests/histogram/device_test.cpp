// These run on the GPU that gbench finds.

#include "gbench/errors.hpp"
#include "histogram/checks.hpp"
#include "support/catch.hpp"

namespace gbench::test {
namespace {

TEST_CASE("a GPU's counts are exact", "[gpu][histogram-gpu]") {
  Sandbox sandbox;
  check_known_counts(sandbox, "cuda-hip", quickly);
  check_random_problems(sandbox, "cuda-hip", quickly);
}

TEST_CASE("buckets and interpolations verify on a GPU", "[gpu][histogram-gpu][sanitizer]") {
  Sandbox sandbox;
  check_uneven_buckets(sandbox, " --profile ");
  check_interpolation(sandbox, " --profile ");
}

TEST_CASE("buckets keep within their scratch memory", "[gpu][histogram-gpu]") {
  for (const char* kind : {"even", "range"}) {
    for (const CsvRow& row : run_ok(fmt::format("histogram cuda-hip {} native --profile --dtype "
                                                "float32 --elements [2^25,2^27] --bins 1e6",
                                                kind))) {
      CHECK(row.at("partition") == "True");
      CHECK(number(row, "scratch-bytes") <= std::max(64e6, number(row, "elements") + 4e6));
    }
  }
}

TEST_CASE("planted histograms get no rate on a GPU", "[gpu][cuda][histogram-gpu]") {
  Sandbox sandbox;
  check_planted_gpu_histograms(sandbox, quickly);
  const Result refused =
      sandbox.run("histogram cuda-hip even native --elements 1e5" +
                  sandbox.plant("histogram/gpu_native.cu", "(BLOCK_SIZE, 1)", "(32, 1)"));
  CHECK(refused.code == exit_code::failure);
  CHECK_CONTAINS(cells(refused.rows(), "reason"), "cuLaunchKernelEx");
}

TEST_CASE("many bins and many equal samples verify", "[gpu][histogram-gpu]") {
  for (const CsvRow& row :
       run_ok("histogram cuda-hip even native --profile --elements 2^25 --bins 2^25")) {
    CHECK(number(row, "scratch-bytes") < 1e6);
  }
  Sandbox sandbox;
  CHECK(counts_of(sandbox, "histogram cuda-hip even native --profile --dtype uint8 --entropy 0 "
                           "--elements 4294967301 --counter-type int64") == "50:4294967301");
}

TEST_CASE("a user's own CUB is the one that runs, and its errors are seen",
          "[gpu][cuda][histogram-gpu]") {
  Sandbox sandbox;
  fs::create_directories(sandbox.path("mine/cub/device"));
  sandbox.write("mine/cub/device/device_histogram.cuh", R"(
    #include <cuda/std/array>
    namespace cub { struct DeviceHistogram {
      template <int, int, class... Arguments>
      static cudaError_t MultiHistogramEven(Arguments...) { return cudaErrorNotSupported; }
      template <int, int, class... Arguments>
      static cudaError_t MultiHistogramRange(Arguments...) { return cudaErrorNotSupported; }
    }; })");
  const Result result =
      sandbox.run("histogram cuda-hip even all --elements 1e5 --compiler-flags -Imine");
  CHECK(cells(result.rows(), "status") == "ok failed");
  CHECK_CONTAINS(result.err, "not supported");
}

// This one starts CUDA in the tests' own process, so it runs apart from those that fork.
TEST_CASE("calls on a GPU keep no state, across streams and threads", "[gpu-streams]") {
  const TemporaryFolder cache;
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  Machine machine;
  CHECK(wrong_concurrent_calls(machine, machine.present_gpu_backend(), "") == 0);
}

} // namespace
} // namespace gbench::test
