// An edited copy of a released kernels/ folder keeps working.

#include "gbench/errors.hpp"
#include "gbench/options.hpp"
#include "support/catch.hpp"
#include "support/released_kernels.hpp"

namespace gbench::test {
namespace {

TEST_CASE("every CPU benchmark runs the released kernels", "[kernel-dir]") {
  Sandbox sandbox;
  check_released_kernels(sandbox, DeviceKind::cpu, Code::kernels, quickly);
}

TEST_CASE("a file that the copy lacks comes from the binary, with its headers", "[kernel-dir]") {
  Sandbox sandbox;
  const std::string option = sandbox.released_kernels();
  fs::remove(sandbox.path("kernels/stream/cpu_original.cpp"));
  sandbox.write("kernels/stream/operations.hpp", "#error this is the copy's header\n");
  const Result result = sandbox.run(cpu_copy + "--array-size [7,8]" + option);
  CHECK(cells(result.rows(), "status") == "ok ok");
  CHECK(result.err ==
        "gbench: --kernel-dir kernels has no stream/cpu_original.cpp, so gbench's own "
        "is used, with its own headers\n");
  CHECK_CONTAINS(sandbox.run("stream mc-calpin native --array-size 7" + option).err,
                 "this is the copy's header");
}

TEST_CASE("a copy may hold just the edited file", "[kernel-dir]") {
  Sandbox sandbox;
  const std::string file = "stream/cpu_original.cpp";
  std::ignore = sandbox.plant(file, "a[i] = apply_at<op>(a, b, c, i);", "a[i] = 0;");
  sandbox.write("one/" + file, sandbox.read("edited/" + file));
  const Result result = sandbox.run(cpu_copy + "--array-size 7 --kernel-dir one");
  check_wrong(result, "7 wrong elements");
  CHECK_CONTAINS(result.err, "has no stream/operations.hpp");
}

TEST_CASE("a folder with no kernel is refused", "[kernel-dir]") {
  Sandbox sandbox;
  std::ignore = sandbox.released_kernels();
  sandbox.write("headers/stream/operations.hpp", "");
  for (const std::string folder : {"absent", ".", "headers", "kernels/stream"}) {
    const Result result = sandbox.run(cpu_copy + "--kernel-dir " + folder);
    CHECK(result.code == exit_code::usage);
    CHECK_CONTAINS(result.err, "name a copy of gbench's kernels/ folder");
  }
}

TEST_CASE("a benchmark can tell a copy from before its kernel was replaced", "[kernel-dir]") {
  const Sandbox sandbox;
  Point point;
  CHECK(!keeps_earlier_kernel(point, "old.cu", "new.cu"));
  point.set(options::kernel_dir, sandbox.path("").string());
  CHECK(!keeps_earlier_kernel(point, "old.cu", "new.cu"));
  sandbox.write("old.cu", "");
  CHECK(keeps_earlier_kernel(point, "old.cu", "new.cu"));
  sandbox.write("new.cu", "");
  CHECK(!keeps_earlier_kernel(point, "old.cu", "new.cu"));
}

} // namespace
} // namespace gbench::test
