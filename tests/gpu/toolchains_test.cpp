// These need a vendor's toolkit, but no GPU.

#include "gbench/errors.hpp"
#include "support/catch.hpp"
#include "support/run.hpp"

namespace gbench::test {
namespace {

void check_compiles(const std::string& command) {
  const Result result = run(command + " --compile-only");
  INFO(command << '\n' << result.err);
  CHECK(result.code == 0);
  CHECK_CONTAINS(result.err, "programs are ready");
  CHECK(!contains(result.err, " 0 programs"));
}

void compile_catalogue(Code code, const std::string& options) {
  for (const std::string& command : smoke_tests(DeviceKind::gpu, code)) {
    check_compiles(command + options);
  }
  for (const std::string& command :
       code == Code::kernels ? burn_smoke_tests(DeviceKind::gpu) : Names{}) {
    check_compiles(command + options);
  }
}

TEST_CASE("NVRTC compiles every GPU kernel", "[cuda-toolkit][cuda-catalogue]") {
  compile_catalogue(Code::kernels, "--gpu-architecture [sm_80,sm_90]");
  check_compiles(
      gpu_stream +
      "--gpu-architecture sm_90 --pdl --prefetch-distance 1Mi --load-cache-modifier "
      "[n=ca,cg,cs,lu,cv,] "
      "--store-cache-modifier [n=wb,cg,cs,wt,,] --vector-size [n=1,2,4,8,16,3] --dtype i8");
}

TEST_CASE("NVRTC compiles the tensor-core kernels for each generation",
          "[cuda-toolkit][cuda-catalogue]") {
  for (const std::string& command : nvidia_smoke_tests()) {
    for (const char* architecture : {"sm_75", "sm_80", "sm_89", "sm_90"}) {
      check_compiles(command + "-s --gpu-architecture " + architecture);
    }
  }
  const std::string matrix = "compute cuda-hip matrix --compile-only --gpu-architecture ";
  check_refused(matrix + "sm_80 --instruction wgmma --dtype float16", "only sm_90 has it");
  check_refused(matrix + "sm_80 --dtype float8", "needs sm_89");
  if (!gbench::find_program("clang++-19").empty()) {
    check_refused(matrix + "sm_89 --dtype float8 --compiler clang++-19", "CUDA 12.4 or later");
  }
  check_refused(matrix + "sm_90 --dtype float8 --instruction mma", "use wgmma");
  check_refused(matrix + "sm_90 --dtype float64 --instruction wgmma", "use --instruction mma.sync");
}

TEST_CASE("nvcc compiles the kernels and CUB", "[cuda-toolkit][cuda-catalogue]") {
  check_compiles(gpu_stream + "--gpu-architecture sm_90 --compiler nvcc");
  compile_catalogue(Code::vendor_library, "--gpu-architecture sm_90");
}

TEST_CASE("what an NVIDIA target lacks is refused", "[cuda-toolkit]") {
  check_refused(gpu_stream + "--compile-only --gpu-architecture sm_90 --compiler g++",
                "need nvrtc");
  check_refused(gpu_stream + "--compile-only --gpu-architecture sm_11", "compiles for sm_");
  check_refused(gpu_stream + "--compile-only --gpu-architecture sm_80 --pdl", "needs sm_90");
  check_refused(
      gpu_stream +
          "--compile-only --gpu-architecture sm_90 --streaming-loads --load-cache-modifier cg",
      "cannot be combined");
  check_refused("stream cuda-hip vendor --compile-only --gpu-architecture sm_90 --compiler nvrtc",
                "built by nvcc");
}

TEST_CASE("hiprtc compiles every GPU kernel", "[hip-toolkit]") {
  compile_catalogue(Code::kernels, "--gpu-architecture [gfx90a,gfx1030]");
}

TEST_CASE("hipcc compiles the kernels and rocPRIM", "[hip-toolkit]") {
  check_compiles(gpu_stream + "--gpu-architecture gfx90a --compiler hipcc");
  compile_catalogue(Code::vendor_library, "--gpu-architecture gfx90a");
}

TEST_CASE("a target that hiprtc does not know is an error, not a crash", "[hip-toolkit]") {
  check_refused(gpu_stream + "--compile-only --gpu-architecture gfx12345",
                "does not know that target");
  check_refused(gpu_stream + "--compile-only --gpu-architecture gfx90a:nonsense+",
                "does not know that target");
}

TEST_CASE("with no AMD GPU visible, --backend hip is an error at once", "[hip-toolkit]") {
  Sandbox sandbox;
  sandbox.environment["ROCR_VISIBLE_DEVICES"] = "-1";
  const Result result = sandbox.run("stream --backend hip");
  CHECK(result.code == exit_code::failure);
  CHECK_CONTAINS(result.err, "no hip device");
}

} // namespace
} // namespace gbench::test
