#include "support/catch.hpp"
#include "support/run.hpp"

namespace gbench::test {
namespace {

const std::string basic = "unstructured openmp basic ";

Result run_planted(const std::string& stencil, const std::string& from, const std::string& to,
                   const std::string& file = "cpu.cpp") {
  Sandbox sandbox;
  return sandbox.run(basic + stencil + " --domain 9 7 5 --nproma 4" + quickly +
                     sandbox.plant("unstructured/" + file, from, to));
}

TEST_CASE("every mesh stencil verifies in each kind of storage, open and periodic",
          "[unstructured]") {
  const CsvRows rows = run_ok(
      basic +
      "all --domain [n=67,1,9,2] [n=41,5,1,2] [n=6,1,9,3] --skip-values=[n=true,false,true,false] "
      "--layout [n=2,2,1,0] [n=1,0,0,2] [n=0,1,2,1] --nproma [n=1,3,8,5] --dtype "
      "[n=float64,float32,float32,float64] "
      "--neighbor-table-dtype [n=int64,int16,int16,int64] --neighbor-table-layout [n=1,0,1,0] "
      "[n=0,1,0,1] "
      "--alignment [n=0,24,64,0] --data-sets [n=1,2,1,1] --tile-levels [n=4,1,9,1] --vector-size "
      "[n=1,2,8,4] --threads 3" +
      quickly);
  CHECK(rows.size() == 12);
}

TEST_CASE("a mesh's copy verifies in runs of any length and alignment", "[unstructured]") {
  run_ok(basic +
         "copy --domain 71 61 5 --layout [l=2,2,0,1,1,0] [l=1,0,1,2,0,2] [l=0,1,2,0,2,1] "
         "--nproma [n=3,16] --alignment [n=0,64] --tile-levels [n=5,2] --streaming-stores" +
         quickly);
}

TEST_CASE("a mesh is credited with each field once", "[unstructured]") {
  // 4 x 3 vertices have 9 + 8 + 6 edges, or 36 if periodic.
  CHECK(cells(run_ok(basic + "all --domain 4 3 10 --skip-values=[true,false]" + quickly),
              "bytes") == "1920 1920 2800 3840 10520 14784");
}

TEST_CASE("a wrong mesh kernel is caught", "[unstructured]") {
  check_wrong(run_planted("edge-sum", "missing ? 0 : weight(edge);", "weight(edge);"),
              "the output has");
  check_wrong(run_planted("nabla", "Real{0.5}", "Real{0.5001}"), "the first edge field has");
  check_wrong(
      run_planted("copy", "elements : shape.count;", "elements : shape.count - 1;", "copy.hpp"),
      "the first being 62 on level 0");
  check_wrong(run_planted("copy", "  *to = value;",
                          "*to = value; to[1] = to[1] == to[1] ? to[1] : 0;", "field.hpp"),
              "the output");
}

TEST_CASE("an impossible mesh is refused", "[unstructured]") {
  check_refused(basic + "nabla --neighbor-table-dtype int16", "cannot number");
  check_refused(basic + "copy --layout 1 1 0", "each of 0, 1 and 2");
  check_refused(basic + "edge-sum --domain 1 1 4", "no edge");
  check_refused(basic + "copy --domain 1e9 1e9 1e9", "no memory");
}

} // namespace
} // namespace gbench::test
