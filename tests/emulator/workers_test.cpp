// Workers on two emulated GPUs.

#include "emulator/emulator.hpp"
#include "gbench/errors.hpp"
#include "support/released_kernels.hpp"

#include <algorithm>

namespace gbench::test {
namespace {

const std::string copy_on_gpu = gpu_stream + "--kernels copy" + ungated;

std::string planted_on_gpu(const Sandbox& sandbox, const std::string& mishap) {
  const std::string file = "stream/gpu_native.cu";
  const std::string option =
      sandbox.plant(file, "output[i] = result;",
                    fmt::format("if (arguments.size == 20) {{ {}; }} output[i] = result;", mishap));
  sandbox.write("edited/" + file,
                "#include <csignal>\n#include <cstdlib>\n" + sandbox.read("edited/" + file));
  return option;
}

TEST_CASE("a GPU's kernel that dies costs one failed row", "[emulator-workers]") {
  for (const auto& [mishap, reason] : std::vector<std::pair<std::string, std::string>>{
           {R"(setenv("EMULATOR_FAULT", "1", 1))", "illegal memory access"},
           {"abort()", "crashed: Aborted"},
           {"exit(0)", "it called exit(0)"},
           {"raise(SIGKILL)", "killed by SIGKILL"},
           {R"(for (;;) asm volatile(""))", "has not returned after 1 s"}}) {
    INFO(mishap);
    EmulatedSandbox sandbox;
    const Result result = sandbox.run(copy_on_gpu + "--array-size [10,20,30] --hang-timeout 1" +
                                      planted_on_gpu(sandbox, mishap));
    CHECK(result.code == exit_code::failure);
    REQUIRE(cells(result.rows(), "status") == "ok failed ok");
    CHECK_CONTAINS(result.rows().at(1).at("reason"), reason);
  }
}

TEST_CASE("every GPU benchmark runs the released kernels on the emulator", "[emulator-released]") {
  EmulatedSandbox sandbox;
  check_released_kernels(sandbox, DeviceKind::gpu, Code::kernels, ungated);
}

TEST_CASE("a GPU that does not open fails its own rows alone", "[emulator-workers]") {
  EmulatedSandbox sandbox;
  sandbox.environment["EMULATOR_BROKEN"] = "0";
  const std::string how = GENERATE("", "--together");
  const Result result = sandbox.run(copy_on_gpu + "--array-size [1-4] --device all " + how);
  CHECK(result.code == exit_code::failure);
  CHECK(cells(result.rows(), "status") == "failed ok failed ok failed ok failed ok");
  CHECK(result.rows().at(1).at("together") == "False");
  CHECK(result.rows().at(6).at("reason") ==
        "device 0 does not open: uncorrectable ECC error encountered");
}

TEST_CASE("with --together the devices run each point at the same time", "[emulator-workers]") {
  EmulatedSandbox sandbox;
  const std::string sleep = "sleep cuda-hip --device [0,1] --duration-us [2000,3000] --ntimes 40 "
                            "--no-batch --disable-blocking-kernel ";
  const auto turns = [&](const std::string& option, const std::string& recorded) {
    sandbox.environment["EMULATOR_LAUNCHES"] = sandbox.path(recorded);
    for (const CsvRow& row : run_ok(sandbox, sleep + option)) {
      CHECK(row.at("together") == recorded);
    }
    std::string devices = sandbox.read(recorded);
    return std::ranges::unique(devices).begin() - devices.begin();
  };
  CHECK(turns("", "False") == 2);
  CHECK(turns("--together", "True") > 10);
}

TEST_CASE("a device that has its samples stays busy until the others have theirs",
          "[emulator-workers]") {
  EmulatedSandbox sandbox;
  sandbox.environment["EMULATOR_LAUNCHES"] = sandbox.path("launches");
  const CsvRows rows =
      run_ok(sandbox, "sleep cuda-hip --device [n=0,1] --ntimes [n=2,200] --duration-us 2000 "
                      "--no-batch --disable-blocking-kernel --together");
  CHECK(cells(rows, "samples") == "1 199");
  CHECK(std::ranges::count(sandbox.read("launches"), '0') > 80);
}

TEST_CASE("a device that crashes or hangs does not hold up the others", "[emulator-workers]") {
  EmulatedSandbox sandbox;
  const std::string mishap = GENERATE("abort()", R"(for (;;) asm volatile(""))");
  const Result result = sandbox.run(copy_on_gpu +
                                    "--seed [1,2] --device [n=0,1] --array-size [n=20,30] "
                                    "--together --hang-timeout 1 --dry-runs [0,1]" +
                                    planted_on_gpu(sandbox, mishap));
  CHECK(cells(result.rows(), "status") == "failed ok failed ok failed ok failed ok");
}

TEST_CASE("--together is resumed, sharded, and refused where it cannot act", "[emulator-workers]") {
  EmulatedSandbox sandbox;
  const std::string both = copy_on_gpu + "--device all --array-size [1,2] ";
  sandbox.run(both + "-o r.csv");
  sandbox.run(both + "-o r.csv --resume --together");
  CHECK(cells(sandbox.rows("r.csv"), "together") == "False False False False True True True True");
  const std::string whole = sandbox.read("r.csv");
  sandbox.write("r.csv", whole.substr(0, whole.rfind('\n', whole.size() - 2) + 1));
  sandbox.run(both + "-o r.csv --resume --together");
  CHECK(cells(sandbox.rows("r.csv"), "device") == "0 0 1 1 0 1 0 1");

  const Result alone = sandbox.run(copy_on_gpu + "--array-size 1 --together");
  CHECK(cells(alone.rows(), "together") == "False");
  CHECK_CONTAINS(alone.err, "--together has no effect");
  CHECK(sandbox.run(both + "--together --tune").code == exit_code::usage);
  CHECK(sandbox.run(gpu_stream + "--array-size 1 --device all --together --profile").code ==
        exit_code::usage);

  sandbox.environment.insert({{"PMI_RANK", "1"}, {"PMI_SIZE", "2"}});
  const CsvRows share = run_ok(sandbox, both + "--together --shard");
  CHECK(cells(share, "array-size") + ", " + cells(share, "device") == "2 2, 0 1");
}

} // namespace
} // namespace gbench::test
