// Whatever goes wrong, the run says so, and the rows so far are kept.

#include "gbench/errors.hpp"
#include "support/catch.hpp"
#include "support/run.hpp"

#include <csignal>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace gbench::test {
namespace {

TEST_CASE("waiting on purpose is no hang, and nor is long sampling", "[mishaps]") {
  const std::string impatient = " --hang-timeout 0.3 --threads 1 --dry-runs 0 ";
  run_ok("sleep openmp --duration-us 6e5 --ntimes 2 --no-batch" + impatient);
  run_ok("launch-latency openmp -g --nodes 6 --timer 1e5 -i 1" + impatient);
  run_ok("sleep openmp --duration-us 1000 --ntimes 800 --no-batch --cache warm" + impatient);
}

TEST_CASE("when the disk is full, each file ends with a whole row", "[mishaps]") {
  for (const std::string output : {"-o r.csv", "-o r.json", "--json r.json"}) {
    INFO(output);
    run_ok(cpu_copy + "--array-size 10");
    Sandbox sandbox;
    sandbox.limits[RLIMIT_FSIZE] = 50000;
    const Result result = sandbox.run(cpu_copy + "--array-size [1-200] --quiet " + output);
    CHECK(result.code == exit_code::failure);
    CHECK_CONTAINS(result.err, "File too large");
    sandbox.limits.clear();
    const Result read = sandbox.run("analyze merge " + split(output, ' ').back() + " -");
    CHECK(read.err.empty());
    CHECK(read.rows().size() > 3);
  }
}

TEST_CASE("a full disk is an error, and the other outputs keep their rows", "[mishaps]") {
  Sandbox sandbox;
  fs::create_symlink("/dev/full", sandbox.path("full.md"));
  const Result result = sandbox.run(cpu_copy + "--array-size [10,20] -o full.md -o r.csv");
  CHECK(result.code == exit_code::failure);
  CHECK_CONTAINS(result.err, "cannot write full.md: No space left");
  CHECK(sandbox.rows("r.csv").size() == 2);
}

TEST_CASE("a closed pipe ends the sweep, and the files keep their rows", "[mishaps]") {
  Sandbox sandbox;
  REQUIRE(mkfifo(sandbox.path("pipe.csv").c_str(), 0600) == 0);
  const pid_t process = sandbox.start(cpu_copy + "--array-size [1-10000] -o pipe.csv -o r.csv");
  {
    const Descriptor pipe(open(sandbox.path("pipe.csv").c_str(), O_RDONLY));
    REQUIRE(comes_true([&] { return sandbox.lines("r.csv") > 2; }));
  }
  const Result result = sandbox.wait(process);
  CHECK(result.code == exit_code::signal_base + SIGPIPE);
  CHECK_CONTAINS(result.err, "Broken pipe");
  CHECK(sandbox.rows("r.csv").size() < 10000);
}

TEST_CASE("a missing compiler is named, at the start or midway", "[mishaps]") {
  Sandbox sandbox;
  sandbox.environment["PATH"] = sandbox.path("");
  const Result absent = sandbox.run(cpu_copy);
  CHECK(absent.code == exit_code::usage);
  CHECK_CONTAINS(absent.err, "--compiler g++: no such program; install it");

  sandbox.environment = {{"XDG_CACHE_HOME", sandbox.path("cache")}};
  sandbox.write("vanishing", "#!/bin/sh\ncase $* in *-DLAST*) rm \"$0\";; esac\nexec g++ \"$@\"\n");
  // On one core the programs compile in the typed order.
  sandbox.cores = 1;
  fs::permissions(sandbox.path("vanishing"), fs::perms::owner_all);
  const Result midway = sandbox.run(
      cpu_copy + "--array-size 9 --compiler ./vanishing --compiler-flags [-DA,-DLAST,-DB]");
  CHECK(cells(midway.rows(), "status") == "ok ok failed");
  CHECK_CONTAINS(midway.err, "vanishing: No such file");
}

TEST_CASE("a point that runs out of memory fails, and the sweep goes on", "[mishaps]") {
  if (has_address_sanitizer) {
    return;
  }
  Sandbox sandbox;
  sandbox.limits[RLIMIT_AS] = 700'000'000;
  const Result result = sandbox.run(cpu_copy + "--array-size [10,2^26,20] --threads 2");
  CHECK(result.code == exit_code::failure);
  CHECK(cells(result.rows(), "status") == "ok failed ok");
  CHECK_CONTAINS(result.err, "Cannot allocate memory");
}

TEST_CASE("memory that has gone since the sweep was checked is not touched", "[mishaps]") {
  VariantSandbox sandbox;
  sandbox.environment["VARIANT_CROWDED"] = "1";
  const Result result = sandbox.run(cpu_copy + "--array-size [10,20]");
  CHECK(cells(result.rows(), "status") == "ok failed");
  CHECK_CONTAINS(result.err, "out of memory: it needs");
}

TEST_CASE("a damaged kernel cache is a warning, and is mended", "[mishaps]") {
  Sandbox sandbox;
  sandbox.environment["XDG_CACHE_HOME"] = sandbox.path("cache");
  const std::string command = "sleep openmp --duration-us 1" + quickly;
  run_ok(sandbox, command);
  const fs::path file = *fs::directory_iterator(sandbox.path("cache/gbench"));
  const std::string sound = read_file(file);
  std::string flipped = sound;
  flipped[sound.size() / 2] ^= 1;
  for (const std::string& damaged :
       Names{"", sound.substr(0, sound.size() / 2), flipped, std::string(sound.size(), '\0')}) {
    write_file(file, damaged);
    const Result result = sandbox.run(command);
    CHECK(cells(result.rows(), "status") == "ok");
    CHECK_CONTAINS(result.err, "is damaged");
    CHECK(sandbox.run(command).err.empty());
  }
  fs::remove(file);
  fs::create_directory(file);
  const Result blocked = sandbox.run(command);
  CHECK(cells(blocked.rows(), "status") == "ok");
  CHECK_CONTAINS(blocked.err, "kernels are not kept");
}

} // namespace
} // namespace gbench::test
