#include "gbench/errors.hpp"
#include "stencils/properties.hpp"
#include "support/catch.hpp"

namespace gbench::test {
namespace {

const std::string copy = "stencils openmp basic copy" + quickly;
const std::string diffusion = "stencils openmp horizontal-diffusion tuned" + quickly;
const std::string advection = "stencils openmp vertical-advection k-innermost" + quickly;
const std::string small = "--domain 9 4 3 ";

TEST_CASE("every CPU stencil verifies on random problems, or says why not",
          "[stencil-properties]") {
  Sandbox sandbox;
  for (unsigned round = 0; round < 3; ++round) {
    check_stencil_properties(sandbox, "stencils openmp", round,
                             "--ntimes 2 --no-batch --cache warm --throttle-threshold 0");
  }
}

TEST_CASE("tuned verifies on contiguous columns that are not whole vectors", "[stencils]") {
  const std::string layouts = "--layout [l=0,1] [l=1,0] 2 --dtype [l=float32,float64] ";
  const std::string tuned_advection =
      "stencils openmp vertical-advection tuned" + quickly + layouts;
  // The sizes lie below, on and above whole vectors, along the columns and across them.
  const std::string sizes = "--domain [n=1,16,17,35] [n=3,16,33,7] [n=16,17,31,48] --halo 2 2 0 ";
  CHECK(run_ok(tuned_advection + sizes + "--vector-size [2,16] --all-components").size() == 16);
  CHECK(run_ok(diffusion + layouts + sizes + "--vector-size [1,16]").size() == 16);
  CHECK(run_ok(diffusion + layouts + sizes + "--block-size 3 5 8 --prefetch-distance 64").size() ==
        8);
  CHECK(run_ok(diffusion + "--layout 2 0 1 --prefetch-distance 64 " + sizes).size() == 4);

  CHECK(cells(run_ok(tuned_advection + "--domain 9 4 3"), "vector-size") == "2 2");
  check_refused(tuned_advection + "--domain 9 4 3 --vector-size 4", "at least that many levels");
}

TEST_CASE("the stencils are credited with their compulsory traffic, or sbench's", "[stencils]") {
  const std::string both = small + "--count-bytes [compulsory,sbench]";
  CHECK(cells(run_ok(copy + both), "bytes") == "1728 1728");
  CHECK(cells(run_ok(diffusion + both), "bytes") == "4224 7552");
  CHECK(cells(run_ok(advection + both + " --all-components=[false,true]"), "bytes") ==
        "5184 13824 8640 17280");
}

TEST_CASE("a table shows a tuple as it is typed", "[stencils]") {
  const std::string table = run(copy + "--domain [8,9] 4 3 --format markdown").out;
  CHECK_CONTAINS(table, "halo 3 3 3, ");
  CHECK_CONTAINS(table, "| 9 4 3 ");
}

TEST_CASE("planted stencils are wrong, and the place is named", "[stencils]") {
  Sandbox sandbox;
  const auto after_copy = [&](const std::string& statement) {
    return sandbox.run(
        copy + small + "--threads 1" +
        sandbox.plant("stencils/cpu/loops.cpp", "  } else {\n    for_own_tiles",
                      "} else { struct After { const StencilArguments& a; Grid g; ~After() {"
                      "Real* out = (Real*)a.output; Real* in = (Real*)a.input;" +
                          statement + "} } after{arguments, grid}; for_own_tiles"));
  };
  check_wrong(after_copy("out[g.offset(8, 3, 2)] += 1e-15;"),
              "output has 1 wrong point, the first at (8, 3, 2)");
  const Result nan = after_copy("out[g.offset(8, 3, 2)] = __builtin_nan(__func__);");
  check_wrong(nan, "output has 1 wrong point, the first at (8, 3, 2)");
  check_wrong(nan, "got nan");
  check_wrong(after_copy("out[g.offset(9, 1, 0)] = 0;"),
              "of output that it may not write, the first at (9, 1, 0), in the halo");
  check_wrong(after_copy("out[g.offset(-4, -3, -3)] = 0;"), "before the field");
  check_wrong(after_copy("in[1] = out[1] = 0;"),
              "of input that it may not write, the first at (1, 0, 0)");

  const auto planted = [&](const std::string& command, const std::string& file,
                           const std::string& from, const std::string& to) {
    return sandbox.run(command + small + sandbox.plant("stencils/" + file, from, to));
  };
  check_wrong(planted(copy, "cpu/loops.cpp", "write_row_in_vectors(grid",
                      "if (*fields.output != *fields.input) write_row_in_vectors(grid"),
              "with a few results spoiled");
  check_wrong(planted(diffusion, "pointwise.hpp", "> 0 ? V{} : flux", "< 0 ? V{} : flux"),
              "wrong points");
  check_wrong(planted(advection + "--all-components ", "advection.hpp", "grid.stride(component)",
                      "grid.stride(0)"),
              "vtensstage has 108 wrong points");
  check_wrong(planted(advection, "advection.hpp", "static_cast<Real>(0.15)", "0.15F"),
              "utensstage has");
}

TEST_CASE("every data set is used and verified", "[stencils]") {
  Sandbox sandbox;
  run_ok(sandbox, advection + small + "--data-sets 3");
  check_wrong(
      sandbox.run(copy + small + "--data-sets 5 --threads 1" +
                  sandbox.plant("stencils/cpu/loops.cpp", "  const auto row_offset",
                                "static void* first = arguments.output; if (arguments.output == "
                                "first) return; const auto row_offset")),
      "108 wrong points");
}

TEST_CASE("advection stays right over many launches and levels", "[stencils]") {
  run_ok("stencils openmp vertical-advection --dtype float32 --domain [n=4,8] 4 [n=70000,9] "
         "--timeout 0.1");
}

TEST_CASE("a stencil's options that cannot act are refused", "[stencils]") {
  check_refused(diffusion + "--halo 1 2 0", "needs at least 2 2 0");
  check_refused(advection + "--halo 1 0 0 --all-components", "needs at least 1 1 0");
  check_refused(copy + "--layout 2 2 0", "each of 0, 1 and 2 once");
  check_refused(copy + "--alignment 12", "a multiple of the 8 bytes");
  check_refused(copy + "--domain 1e9 1e9 1e9", "no memory holds");
  check_refused(copy + "--domain 1e4 1e4 1e3", "choose a smaller size");
  check_refused(copy + "--loop 3D --vector-size 4", "leaves vectors to the compiler");
  check_refused(copy + "--loop 1D --block-size 8 8 1", "has no blocks");
  check_refused(copy + "--vector-size 3", "power of two");
  check_refused(copy + "--streaming-stores --alignment 0", "--alignment");
  check_refused(advection + "--streaming-stores", "before it is full");
  check_refused("stencils openmp basic laplacian --no-along-x --no-along-y", "at least one");
  check_refused(copy + "--perf-counter 0x100000001:1", "32 bits");
  check_refused("stencils openmp-blocked basic copy --storage-block-size 6 --vector-size 4",
                "must divide");
  check_refused("stencils openmp all --block-size 8 8 1", "run them apart");
  check_refused("stencils openmp basic", "needs one more word");
  check_refused(copy + "--perf-counter cycles", "write TYPE:CONFIG");
  check_refused(copy + "--perf-counter 0:PERF_COUNT_HW_CPU_CYLES",
                "did you mean PERF_COUNT_HW_CPU_CYCLES");
}

TEST_CASE("a perf counter is read, or its absence is explained", "[stencils]") {
  const Result result = run(copy + "--threads 1 --perf-counter PERF_TYPE_SOFTWARE:(0|(1<<0))");
  const CsvRow row = result.rows().at(0);
  if (row.at("status") == "ok") {
    // The task clock counts nanoseconds.
    CHECK(number(row, "counter") > 0.01e9 * number(row, "best-time"));
    CHECK(number(row, "counter") < 1e6 + (2e9 * number(row, "max-time")));
  } else {
    CHECK_CONTAINS(row.at("reason"), "perf_event_open");
  }
}

} // namespace
} // namespace gbench::test
