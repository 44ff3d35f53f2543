// Whatever goes wrong, the run says so, and the rows so far are kept.

#include "gbench/errors.hpp"
#include "support/catch.hpp"
#include "support/run.hpp"

#include <nlohmann/json.hpp>

#include <csignal>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace gbench::test {
namespace {

/// Its second point does `mishap` on every thread.
std::string sweep_with(const Sandbox& sandbox, const std::string& mishap) {
  const std::string statement = "      a[i] = apply_at<op>(a, b, c, i);";
  return cpu_copy + "--array-size [10,20,30] -o r.csv -o r.json --threads 2" +
         sandbox.plant("stream/cpu_original.cpp", statement,
                       fmt::format("if (size == 20) {{ {}; }}\n{}", mishap, statement));
}

const std::string endless_loop = R"(for (;;) asm volatile(""))";

TEST_CASE("a kernel that crashes or hangs gets a failed row, and --resume goes past it",
          "[mishaps]") {
  for (const auto& [mishap, reason] : std::vector<std::pair<std::string, std::string>>{
           {"*(volatile int*)8 = 1", "crashed: Segmentation fault"},
           {"if (i == 19) for (;;) *(volatile char*)__builtin_alloca(999) = 1",
            "crashed: Segmentation"},
           {"__builtin_abort()", "crashed: Aborted"},
           {"__builtin_exit(0)", "it called exit"},
           {endless_loop, "has not returned after 1 s"}}) {
    INFO(mishap);
    Sandbox sandbox;
    const std::string command = sweep_with(sandbox, mishap) + "--hang-timeout 1 -q --resume";
    const Result result = sandbox.run(command);
    CHECK(result.code == exit_code::failure);
    CHECK_CONTAINS(result.out, reason);
    CHECK_CONTAINS(result.err, "the sweep ends here");
    CHECK(cells(sandbox.rows("r.csv"), "status") == "ok failed");
    CHECK(nlohmann::json::parse(sandbox.read("r.json"))["rows"].size() == 2);
    CHECK(sandbox.run(command).code == 0);
    CHECK(cells(sandbox.rows("r.csv"), "status") == "ok failed ok");
  }
}

TEST_CASE("all executions and kernels of a point that crashes get rows, also in a search",
          "[mishaps]") {
  Sandbox sandbox;
  const std::string command =
      "stream mc-calpin original --kernels [copy,add] --array-size [20,30] -e 2 --resume -o r.csv" +
      quickly +
      sandbox.plant("stream/cpu_original.cpp", "      a[i] = apply_at<op>(a, b, c, i);",
                    "if (size == 20) __builtin_abort(); a[i] = apply_at<op>(a, b, c, i);") +
      GENERATE("", "--tune --tune-time 0.1");
  sandbox.run(command);
  const CsvRows first = sandbox.rows("r.csv");
  CHECK_CONTAINS(first.front().at("reason"), "crashed");
  CHECK(first.at(1).at("reason").starts_with("not run"));
  CHECK(first.back().at("execution") == "1");
  CHECK(sandbox.run(command).code == exit_code::failure);
  const CsvRows all = sandbox.rows("r.csv");
  CHECK(all.at(first.size()).at("array-size") == "30");
  CHECK(all.back().at("status") == "ok");
}

TEST_CASE("a signal ends a kernel that hangs, and the table is printed", "[mishaps]") {
  Sandbox sandbox;
  const pid_t process =
      sandbox.start(sweep_with(sandbox, R"(__builtin_printf("%9999d", 1); )" + endless_loop));
  REQUIRE(comes_true(
      [&] { return fs::exists(sandbox.path(".stdout")) && !sandbox.read(".stdout").empty(); }));
  kill(process, SIGTERM);
  const Result result = sandbox.wait(process);
  CHECK(result.code == exit_code::signal_base + SIGTERM);
  CHECK_CONTAINS(result.out, "bandwidth");
  CHECK(cells(sandbox.rows("r.csv"), "status") == "ok");
}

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

/// The CPU, on which another process takes all memory once the sweep's first point has started.
class Crowded : public Backend {
public:
  const std::vector<DeviceInfo>& devices() override { return cpu_.devices(); }
  std::uint64_t free_memory(int id) override { return is_crowded_ ? 0 : cpu_.free_memory(id); }
  DeviceInfo stand_in(const std::string& name) override { return cpu_.stand_in(name); }
  void choose_options(Point& point, const DeviceInfo& device, Code code) override {
    cpu_.choose_options(point, device, code);
  }
  Compiler compiler(const Program& program, const Point& point) override {
    return cpu_.compiler(program, point);
  }
  std::unique_ptr<OpenDevice> open(const Point& point) override {
    is_crowded_ = true;
    return cpu_.open(point);
  }

private:
  Machine real_;
  Backend& cpu_ = real_.backend(cpu_backend_name);
  bool is_crowded_ = false;
};

TEST_CASE("memory that has gone since the sweep was checked is not touched", "[mishaps]") {
  Sandbox sandbox;
  sandbox.change_machine = [](Machine& machine) {
    machine.replace(cpu_backend_name, [] { return std::make_unique<Crowded>(); });
  };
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
