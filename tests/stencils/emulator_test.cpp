#include "emulator/emulator.hpp"
#include "stencils/properties.hpp"
#include "support/catch.hpp"

namespace gbench::test {
namespace {

const std::string gpu_diffusion = "stencils cuda-hip horizontal-diffusion ";

TEST_CASE("every GPU stencil verifies on random problems, or says why not", "[stencils-emulator]") {
  unsigned round = 0;
  for (const Schedule schedule : {Schedule{32, false}, {64, true}, {32, true}}) {
    EmulatedSandbox sandbox(schedule);
    check_stencil_properties(sandbox, "stencils cuda-hip", round++, "--profile");
  }
}

TEST_CASE("a stencil without its barrier is wrong on the emulator", "[stencils-emulator]") {
  EmulatedSandbox sandbox;
  check_wrong(sandbox.run(gpu_diffusion + "j-scan-otf-incache --profile --domain 70 5 2" +
                          sandbox.plant("stencils/gpu/diffusion/j_scan_otf_incache.cu",
                                        "__syncthreads();", "")),
              "wrong points");
}

TEST_CASE("more levels than a grid or a chip holds verify", "[stencils-emulator]") {
  EmulatedSandbox sandbox;
  run_ok(sandbox, "stencils cuda-hip basic copy --profile --domain 1 1 70000 --halo 0 0 0 --loop "
                  "3D --block-size 1 1 1");
  run_ok(sandbox, "stencils cuda-hip vertical-advection all --profile --domain 2 2 1500");
}

TEST_CASE("a stencil's block that the GPU cannot run is invalid", "[stencils-emulator]") {
  for (const auto& [options, reason] : std::vector<std::pair<std::string, std::string>>{
           {"basic copy --block-size 2048 1 1", "allows 1024"},
           {"basic copy --loop 1D --block-size 8 8 1", "only one of the three"},
           {"basic copy --loop 3D --block-size 8 8 1 --threads-per-block 16 1 1",
            "no more threads than points"},
           {"basic copy --loop 3D-vec --block-size 9 1 1 --threads-per-block 3 1 1", "into bricks"},
           {"basic copy --timers hip-ext", "only HIP on an AMD GPU"},
           {"basic copy --huge-pages transparent", "driver chooses"},
           {"basic copy --domain 2000 2000 600 --index-type int", "use int64"},
           {"horizontal-diffusion classic --block-size 8 8 1", "bx >= by + 2"},
           {"horizontal-diffusion j-scan-shuffle --block-size 32 8 1", "bx is 28 here"},
           {"vertical-advection tuned --lane-levels 4", "in which k is contiguous"},
           {"vertical-advection tuned --layout 0 1 2 --lane-levels 5", "a multiple of"},
           {"vertical-advection shared-mem --block-size 256 1", "bytes of shared memory"}}) {
    const Result result = EmulatedSandbox().run("stencils cuda-hip " + options);
    CHECK(result.code == 2);
    CHECK_CONTAINS(result.err, reason);
  }
}

TEST_CASE("lanes share contiguous columns of any length", "[stencils-emulator]") {
  const std::string tuned = "stencils cuda-hip vertical-advection tuned --profile --layout 0 1 2 ";
  for (const Schedule schedule : {Schedule{32, false}, {64, true}}) {
    EmulatedSandbox sandbox(schedule);
    const CsvRows rows =
        run_ok(sandbox, tuned + "--domain 5 7 [n=1,65,128,137,513] --dtype [n=f32,f64,f32,f32,f64] "
                                "--alignment [n=128,8,4,128,128] --all-components");
    CHECK(cells(rows, "lane-levels") == "4 6 4 8 0");
  }
  EmulatedSandbox sandbox;
  check_wrong(sandbox.run(tuned + "--domain 5 7 60" +
                          sandbox.plant("stencils/gpu/advection/contiguous.cu",
                                        "distance < column_lanes", "distance < 1")),
              "wrong points");
  CHECK(cells(run_ok(sandbox, tuned + "--domain 5 7 60" + sandbox.released_kernels()),
              "lane-levels") == "0");
}

TEST_CASE("segments solve columns of any length", "[stencils-emulator]") {
  EmulatedSandbox sandbox;
  const std::string tuned = "stencils cuda-hip vertical-advection tuned" + ungated;
  run_ok(sandbox,
         tuned + "--domain 35 3 [n=1,7,8,9,30] --segment-levels [n=4,1,4,4,7] --all-components");
  CHECK(
      cells(run_ok(sandbox, tuned + "--domain 19 2 [n=137,400] --dtype [n=f64,f32] --layout 1 2 0"),
            "segment-levels") == "20 20");
}

} // namespace
} // namespace gbench::test
