#include "support/run.hpp"

#include "backends/compile/sources.hpp"
#include "base/process.hpp"
#include "gbench/errors.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <fcntl.h>
#include <fstream>
#include <sched.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace gbench::test {
namespace {

std::vector<Names> parse_records(const std::string& text) {
  std::vector<Names> records;
  Names record(1);
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"' && quoted && text[i + 1] == '"') {
      record.back() += text[++i];
    } else if (letter == '"') {
      if (quoted ? !contains(",\n", text.substr(i + 1, 1)) : !record.back().empty()) {
        throw Error("a stray quote in {}", text);
      }
      quoted = !quoted;
    } else if (!quoted && letter == ',') {
      record.emplace_back();
    } else if (!quoted && letter == '\n') {
      records.push_back(std::exchange(record, Names(1)));
    } else {
      record.back() += letter;
    }
  }
  if (record != Names(1)) {
    throw Error("the last line is torn in {}", text);
  }
  return records;
}

void redirect(int descriptor, const char* name) {
  const int file = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file < 0 || dup2(file, descriptor) < 0) {
    _exit(EXIT_FAILURE);
  }
}

/// The last ones, so that a process that has lost its binding is not right by chance.
void keep_cores(int count) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  for (std::size_t cpu = 0; CPU_COUNT(&allowed) > count; ++cpu) {
    CPU_CLR(cpu, &allowed);
  }
  sched_setaffinity(0, sizeof allowed, &allowed);
}

Names smoke_tests_where(const std::function<bool(const Benchmark&)>& is_wanted) {
  Names commands;
  for (const Benchmark& benchmark : catalogue().benchmarks) {
    for (const std::string& options : is_wanted(benchmark) ? benchmark.smoke_tests : Names{}) {
      commands.push_back(fmt::format("{} {} ", benchmark.path, options));
    }
  }
  REQUIRE(!commands.empty());
  return commands;
}

} // namespace

CsvRows parse_csv(const std::string& text) {
  const std::vector<Names> records = parse_records(text);
  CsvRows rows;
  for (std::size_t line = 1; line < records.size(); ++line) {
    if (records[line].size() != records[0].size()) {
      throw Error("line {} has {} fields in {}", line + 1, records[line].size(), text);
    }
    CsvRow& row = rows.emplace_back();
    for (std::size_t field = 0; field < records[0].size(); ++field) {
      row[records[0][field]] = records[line][field];
    }
  }
  return rows;
}

std::string cells(const CsvRows& rows, const std::string& column) {
  Names found;
  for (const CsvRow& row : rows) {
    found.push_back(row.at(column));
  }
  return join(found, " ");
}

double number(const CsvRow& row, const std::string& column) {
  return std::stod(row.at(column));
}

pid_t Sandbox::start(const std::string& command) {
  Names words = split_words("gbench " + command);
  const pid_t child = fork();
  if (child != 0) {
    return child;
  }
  fs::current_path(folder_.path());
  redirect(STDOUT_FILENO, ".stdout");
  redirect(STDERR_FILENO, ".stderr");
  if (!input.empty()) {
    dup2(open(input.c_str(), O_RDONLY), STDIN_FILENO);
  }
  for (const char* name : {"OMP_NUM_THREADS", "OMP_PLACES", "OMP_PROC_BIND", "GBENCH_VERIFY",
                           "SLURM_PROCID", "COLUMNS"}) {
    unsetenv(name);
  }
  // The tests share one kernel cache, beside their binary.
  const fs::path tests = fs::read_symlink("/proc/self/exe").parent_path();
  setenv("XDG_CACHE_HOME", (tests / "cache").c_str(), 1);
  for (const auto& [name, value] : environment) {
    setenv(name.c_str(), value.c_str(), 1);
  }
  for (const auto& [resource, limit] : limits) {
    const rlimit both{limit, RLIM_INFINITY};
    setrlimit(resource, &both);
  }
  if (cores > 0) {
    keep_cores(cores);
  }
  std::vector<char*> argv;
  for (std::string& word : words) {
    argv.push_back(word.data());
  }
  argv.push_back(nullptr);
  execv((uses_variant ? (tests / "gbench_variant").string() : binary()).c_str(), argv.data());
  _exit(EXIT_FAILURE);
}

Result Sandbox::wait(pid_t process) const {
  int status = 0;
  waitpid(process, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(path(".stdout")),
          read_file(path(".stderr"))};
}

std::string Sandbox::plant(const std::string& file, const std::string& from,
                           const std::string& to) const {
  for (const auto& [name, content] : embedded_kernels()) {
    std::string text(content);
    if (name == file) {
      const std::size_t place = text.find(from);
      REQUIRE(place != std::string::npos);
      REQUIRE(text.rfind(from) == place);
      text.replace(place, from.size(), to);
    }
    const fs::path copy = path("edited") / name;
    fs::create_directories(copy.parent_path());
    write_file(copy, text);
  }
  return " --kernel-dir edited ";
}

std::string Sandbox::released_kernels() const {
  const std::string archive = GBENCH_SOURCE_DIR "/tests/data/kernels-66619fe.tar.gz";
  REQUIRE(run_process({"tar", "-xzf", archive, "-C", path("")}).status == 0);
  return " --kernel-dir kernels ";
}

void Sandbox::write(const std::string& name, const std::string& content) const {
  fs::create_directories(path(name).parent_path());
  write_file(path(name), content);
}

std::ptrdiff_t Sandbox::lines(const std::string& name) const {
  return fs::exists(path(name)) ? std::ranges::count(read(name), '\n') : 0;
}

bool comes_true(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 6000 && !condition(); ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return condition();
}

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    std::string line;
    std::getline(std::ifstream(entry.path() / "stat"), line);
    // The state and the parent follow the name, which may hold anything.
    const Names fields = split(line.substr(std::min(line.rfind(')'), line.size())), ' ');
    if (fields.size() > 2 && fields[1] != "Z" && fields[2] == std::to_string(parent)) {
      children.push_back(std::stoi(line));
    }
  }
  return children;
}

bool is_running(pid_t process) {
  std::error_code has_ended;
  return fs::exists(fmt::format("/proc/{}/exe", process), has_ended);
}

Names smoke_tests(DeviceKind device, Code code) {
  return smoke_tests_where([&](const Benchmark& benchmark) {
    return benchmark.device == device && benchmark.code == code && !benchmark.is_nvidia_only &&
           !benchmark.is_sustained;
  });
}

Names burn_smoke_tests(DeviceKind device) {
  return smoke_tests_where([&](const Benchmark& benchmark) {
    return benchmark.device == device && benchmark.is_sustained;
  });
}

Names nvidia_smoke_tests() {
  return smoke_tests_where(&Benchmark::is_nvidia_only);
}

std::string binary() {
  // GBENCH_BINARY puts another build, or a wrapper such as a sanitizer, under the same tests.
  const std::string other = gbench::environment("GBENCH_BINARY");
  return other.empty() ? (fs::read_symlink("/proc/self/exe").parent_path() / "../gbench").string()
                       : other;
}

Result run(const std::string& command) {
  return Sandbox().run(command);
}

CsvRows run_ok(Sandbox& sandbox, const std::string& command) {
  const Result result = sandbox.run(command);
  INFO(command << '\n' << result.err);
  REQUIRE(result.code == 0);
  CsvRows rows = result.rows();
  REQUIRE(!rows.empty());
  for (const CsvRow& row : rows) {
    REQUIRE(row.at("status") == "ok");
  }
  return rows;
}

CsvRows run_ok(const std::string& command) {
  Sandbox sandbox;
  return run_ok(sandbox, command);
}

void check_refused(const std::string& command, const std::string& cause) {
  const Result result = run(command + " --quiet");
  INFO(command);
  CHECK(result.code == exit_code::usage);
  CHECK(result.out.empty());
  CHECK_CONTAINS(result.err, cause);
  CHECK(std::ranges::count(result.err, '\n') <= 2);
}

void check_wrong(const Result& result, const std::string& reason) {
  INFO(result.err);
  CHECK(result.code == exit_code::wrong_result);
  REQUIRE(!result.rows().empty());
  for (const CsvRow& row : result.rows()) {
    CHECK(row.at("status") == "wrong");
    CHECK(row.at("time") == "nan");
    CHECK(row.at("bandwidth") == "nan");
    CHECK_CONTAINS(row.at("reason"), reason);
  }
}

} // namespace gbench::test
