#include "gbench/errors.hpp"
#include "support/catch.hpp"
#include "support/run.hpp"

namespace gbench::test {
namespace {

std::string cached_files(Sandbox& sandbox) {
  return split(sandbox.run("cache info").out, ' ').at(1);
}

TEST_CASE("kernels are compiled once for all sizes, and again when they change", "[compiling]") {
  Sandbox sandbox;
  sandbox.environment["XDG_CACHE_HOME"] = sandbox.path("cache");
  const Result compiled = sandbox.run(cpu_copy + "--array-size [10-100:+10] --compile-only");
  CHECK(compiled.code == 0);
  CHECK(compiled.out.empty());
  CHECK(cached_files(sandbox) == "2"); // the kernels and the verifier
  CHECK(fs::status(sandbox.path("cache/gbench")).permissions() == fs::perms::owner_all);
  run_ok(sandbox, cpu_copy + "--array-size 7");
  CHECK(cached_files(sandbox) == "2");
  run_ok(sandbox, cpu_copy + "--array-size 7 --compiler-flags -O1");
  CHECK(cached_files(sandbox) == "3");
  CHECK_CONTAINS(sandbox.run("cache clear").out, "removed 3 files");
  CHECK(cached_files(sandbox) == "0");
}

TEST_CASE("--compile-only names the options that it leaves idle", "[compiling]") {
  const Result result = run(cpu_copy + "--array-size 10 --compile-only -e 2 --format json");
  CHECK(result.code == 0);
  CHECK_CONTAINS(result.err, "--executions has no effect");
  CHECK_CONTAINS(result.err, "--format has no effect");
  CHECK(!contains(run(cpu_copy + "--array-size 10 --compile-only").err, "no effect"));
}

TEST_CASE("an edit to a header behind -I is not served from the cache", "[compiling]") {
  Sandbox sandbox;
  const std::string command =
      cpu_copy + "--array-size 7 --compiler-flags -Iown" +
      sandbox.plant("stream/cpu_original.cpp", "      a[i] = apply_at<op>(a, b, c, i);",
                    "#include <error.inc>\n a[i] = apply_at<op>(a, b, c, i) + error;");
  fs::create_directory(sandbox.path("own"));
  sandbox.write("own/error.inc", "const T error = 0;");
  run_ok(sandbox, command);
  sandbox.write("own/error.inc", "const T error = 10;");
  check_wrong(sandbox.run(command), "7 wrong elements");
}

TEST_CASE("an unwritable cache is a warning", "[compiling]") {
  Sandbox sandbox;
  sandbox.environment["XDG_CACHE_HOME"] = "/dev/null/cache";
  const Result result = sandbox.run(cpu_copy + "--array-size 7");
  CHECK(result.code == 0);
  CHECK_CONTAINS(result.err, "kernels are not kept");
}

TEST_CASE("flags reach the compiler with no shell between", "[compiling]") {
  Sandbox sandbox;
  run_ok(sandbox,
         cpu_copy + "--array-size 7 --compiler-flags \"-DX=$(touch${IFS}made);`touch${IFS}made`\"");
  CHECK(!fs::exists(sandbox.path("made")));
}

TEST_CASE("--print-code shows the source on stderr, once", "[compiling]") {
  const Result result = run(cpu_copy + "--array-size [7,8] --dtype f32 --print-kernels");
  CHECK(result.rows().size() == 2);
  CHECK_CONTAINS(result.err, "#define ELEMENT f32");
  CHECK(result.err.find("#define ELEMENT") == result.err.rfind("#define ELEMENT"));
}

TEST_CASE("a team of another size is a failure, not a slower result", "[compiling]") {
  Sandbox sandbox;
  sandbox.environment["OMP_THREAD_LIMIT"] = "1";
  const Result result = sandbox.run(cpu_copy + "--array-size 7 --threads 2");
  CHECK(result.code == exit_code::failure);
  CHECK_CONTAINS(result.err, "started 1 of 2 threads");
}

TEST_CASE("threads that the user places are left to OpenMP", "[compiling]") {
  Sandbox sandbox;
  sandbox.environment = {{"OMP_NUM_THREADS", "2"}, {"OMP_PLACES", "cores"}};
  CHECK(cells(run_ok(sandbox, cpu_copy + "--array-size [7,8] --cache [cold,warm]"), "threads") ==
        "2 2 2 2");
}

} // namespace
} // namespace gbench::test
