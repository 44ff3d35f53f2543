#include "emulator/emulator.hpp"
#include "histogram/checks.hpp"
#include "support/catch.hpp"

namespace gbench::test {
namespace {

const std::string one_shape = " --profile --block-size 64 --blocks 2 ";

TEST_CASE("the GPU kernel's counts are the known ones", "[histogram-emulator]") {
  EmulatedSandbox sandbox;
  check_known_counts(sandbox, "cuda-hip", one_shape);
}

TEST_CASE("the GPU kernel is exact over each type's whole range", "[histogram-emulator]") {
  EmulatedSandbox sandbox({64, true});
  check_random_problems(sandbox, "cuda-hip", one_shape + "--private-counts 8-bit");
}

TEST_CASE("packed counts survive their overflow", "[histogram-emulator]") {
  EmulatedSandbox sandbox;
  run_ok(sandbox, "histogram cuda-hip even --elements 700001 --bins [1,2,7] --entropy [1,0.544,0] "
                  "--private-counts [8-bit,16-bit] --counter-type int64" +
                      one_shape);
}

TEST_CASE("buckets take spread samples, also those that overflow them", "[histogram-emulator]") {
  EmulatedSandbox sandbox;
  const std::string command =
      "histogram cuda-hip even --partition --bins 300007 --lower 0 --upper 300007" + one_shape;
  const std::string idle =
      sandbox.plant("histogram/gpu_partition.cu", "atomicAdd(counts + (pair >> 16U), 1U);", "");
  check_wrong(sandbox.run(command + "--elements 70001" + idle), "wrong");
  run_ok(sandbox, command + "--elements 70001 --entropy 0.201" + idle); // the cache has counted

  // The probe looks at the first 32 of each 500, which are all distinct. The rest are equal.
  std::vector<std::int32_t> samples(std::size_t{256} * 500);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = i % 500 < 32 ? static_cast<std::int32_t>(i) : 7;
  }
  sandbox.write("samples.bin", {reinterpret_cast<const char*>(samples.data()), 4 * samples.size()});
  run_ok(sandbox, command + "--input samples.bin");
  check_wrong(sandbox.run(command + "--input samples.bin" +
                          sandbox.plant("histogram/gpu_partition.cu", "++spilled_;", "")),
              "wrong");
}

TEST_CASE("planted GPU histograms get no rate on the emulator", "[histogram-emulator]") {
  EmulatedSandbox sandbox;
  check_planted_gpu_histograms(sandbox, ungated);
}

TEST_CASE("calls keep no state, across streams, threads and devices", "[histogram-emulator]") {
  const Sandbox sandbox;
  setenv("XDG_CACHE_HOME", sandbox.path("cache").c_str(), 1);
  Machine machine;
  machine.replace("hip", [] { return make_emulated_backend("hip", {}); });
  CHECK(wrong_concurrent_calls(machine, "hip", "") == 0);

  CHECK(!sandbox
             .plant("histogram/gpu_native.cu", "const Binning binning(arguments,",
                    "static const u32 bins = arguments.bins; arguments.last -= arguments.bins == "
                    "bins ? 0 : 1;"
                    "const Binning binning(arguments,")
             .empty());
  CHECK(wrong_concurrent_calls(machine, "hip", sandbox.path("edited")) > 0);
}

TEST_CASE("a histogram's tuning that cannot work is refused", "[histogram-emulator]") {
  for (const char* options :
       {"--bins 60000 --private-counts 32-bit", "--copies 3", "--copies 2 --private-counts cache",
        "--dtype uint8 --private-counts 8-bit", "--block-size 100", "--dtype f32 --table bitmap",
        "--dtype int8 --shared-table", "--bins 1e6 --elements 1e7 --shared-table"}) {
    INFO(options);
    CHECK(EmulatedSandbox().run(std::string("histogram cuda-hip range ") + options).code == 2);
  }
}

} // namespace
} // namespace gbench::test
