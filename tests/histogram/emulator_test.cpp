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
  // Here a carry may run through a whole word, and more bins overflow than the cache has lines.
  run_ok(sandbox, "histogram cuda-hip even --elements 700001 --bins [100,500] --private-counts "
                  "8-bit --distribution [bits,zipf,sorted] --counter-type [int32,int64]" +
                      one_shape);
}

TEST_CASE("buckets take spread samples, and the cache takes the others", "[histogram-emulator]") {
  EmulatedSandbox sandbox;
  const std::string idle = sandbox.plant("histogram/bucket_counter.hpp", "count(part);", "");
  for (const char* kind : {"even", "range --table bitmap"}) {
    const std::string command =
        fmt::format("histogram cuda-hip {} --partition --bins 300007 --elements 70001{}{}", kind,
                    one_shape, idle);
    check_wrong(sandbox.run(command), "wrong");
    run_ok(sandbox, command + " --entropy 0.201");
  }
}

TEST_CASE("buckets of any lengths verify", "[histogram-emulator]") {
  EmulatedSandbox sandbox({64, true});
  sandbox.environment["EMULATOR_UNITS"] = "3";
  check_uneven_buckets(sandbox, " --profile ");
}

TEST_CASE("an interpolation is exact for any levels", "[histogram-emulator]") {
  EmulatedSandbox sandbox;
  check_interpolation(sandbox, one_shape);
  check_wrong(sandbox.run("histogram cuda-hip range --table interpolation --elements 20011" +
                          one_shape +
                          sandbox.plant("histogram/interpolation.hpp", "take_step(bytes);", "")),
              "wrong");
}

TEST_CASE("the table follows from the levels and the shared memory", "[histogram-emulator]") {
  EmulatedSandbox sandbox;
  const std::string command = "histogram cuda-hip range --list-points --elements 2e7 --lower 1 ";
  const CsvRows rows = run_ok(
      sandbox, command + "--upper [n=4000,2e9,2e9,2e9,2e9] --bins [n=1000,1000,1000,9000,90000] "
                         "--levels [n=log,jittered,log,jittered,jittered]");
  CHECK(cells(rows, "table") == "bitmap thresholds interpolation interpolation thresholds");
  CHECK(rows.back().at("partition") == "True");
  CHECK(cells(run_ok(sandbox, command + "--upper 2e9 --bins 9000" + sandbox.released_kernels()),
              "table") == "thresholds");
}

TEST_CASE("the buckets' scratch memory lasts without a verifier", "[histogram-emulator]") {
  EmulatedSandbox sandbox;
  const std::string command =
      "histogram cuda-hip even --partition --bins 300007 --elements 70001" + one_shape;
  const std::string verified = counts_of(sandbox, command);
  REQUIRE(sandbox.run(command + "--no-verify --save-counts unverified.csv").code == 0);
  CHECK((sandbox.read("unverified.csv") == sandbox.read("counts.csv")));
  CHECK(!verified.empty());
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
        "--dtype int8 --shared-table", "--bins 1e6 --elements 1e7 --shared-table",
        "--table interpolation --shared-table", "--table interpolation --bins 20000",
        "--buckets 32", "--partition --buckets 48", "--partition --bins 1e6 --buckets 16",
        "--padded-counts --private-counts 8-bit"}) {
    INFO(options);
    CHECK(EmulatedSandbox().run(std::string("histogram cuda-hip range ") + options).code == 2);
  }
}

} // namespace
} // namespace gbench::test
