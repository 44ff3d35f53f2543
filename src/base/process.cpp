#include "base/process.hpp"

#include "base/files.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace gbench {
namespace {

std::vector<pid_t> children_of_process(pid_t parent) {
  std::vector<pid_t> children;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc", unreadable)) {
    std::string line;
    std::getline(std::ifstream(entry.path() / "stat"), line);
    // The state and the parent follow the name, which may hold anything.
    const Names fields = split(line.substr(std::min(line.rfind(')'), line.size())), ' ');
    if (fields.size() > 2 && fields[2] == std::to_string(parent)) {
      children.push_back(std::stoi(line));
    }
  }
  return children;
}

/// A process group of its own would be simpler to end, but a terminal's or a batch system's signals
/// to gbench's group would then miss it.
void kill_with_descendants(pid_t process) {
  // While it is stopped it starts no more children, and those that it has remain its own.
  kill(process, SIGSTOP);
  for (const pid_t child : children_of_process(process)) {
    kill_with_descendants(child);
  }
  kill(process, SIGKILL);
}

/// Leaves the ended child for waitpid.
bool has_exited(pid_t child) {
  siginfo_t ending{};
  return waitid(P_PID, static_cast<id_t>(child), &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         ending.si_pid != 0;
}

/// Reads until the child has exited, since a server that it has started may keep the pipe open.
Outcome collect_output(int pipe, pid_t child, double seconds) {
  using Clock = std::chrono::steady_clock;
  constexpr int poll_milliseconds = 50;
  constexpr std::size_t most_bytes = std::size_t{64} << 20U;
  Outcome outcome;
  std::array<char, 4096> chunk{};
  while (!interrupted() && seconds > 0) {
    const auto start = Clock::now();
    const bool had_exited = has_exited(child);
    pollfd readable{.fd = pipe, .events = POLLIN, .revents = 0};
    const bool is_ready = poll(&readable, 1, had_exited ? 0 : poll_milliseconds) > 0;
    const ssize_t count = is_ready ? read(pipe, chunk.data(), chunk.size()) : 0;
    if (count <= 0 && had_exited) {
      return outcome;
    }
    if (count <= 0) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    } else if (outcome.output.size() < most_bytes) {
      outcome.output.append(chunk.data(), static_cast<std::size_t>(count));
    }
    // No round counts for more than a second, so a job that was suspended has not timed out.
    seconds -= std::min(std::chrono::duration<double>(Clock::now() - start).count(), 1.0);
  }
  outcome.has_timed_out = seconds <= 0;
  kill_with_descendants(child);
  return outcome;
}

/// Returns this process's environment, with `settings` in place of the variables of the same names.
std::vector<char*> environment_with(Names& settings) {
  std::vector<char*> entries;
  for (std::string& setting : settings) {
    entries.push_back(setting.data());
  }
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const auto replaces = [&](const std::string& setting) {
      return std::string_view(*entry).starts_with(setting.substr(0, setting.find('=') + 1));
    };
    if (std::ranges::none_of(settings, replaces)) {
      entries.push_back(*entry);
    }
  }
  entries.push_back(nullptr);
  return entries;
}

} // namespace

pid_t start_process(const std::string& program, Names arguments,
                    const std::vector<Redirection>& redirections, Names settings) {
  std::vector<char*> argv;
  for (std::string& word : arguments) {
    argv.push_back(word.data());
  }
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  for (const auto& [from, to] : redirections) {
    posix_spawn_file_actions_adddup2(&actions, from, to);
  }
  // If gbench inherited an ignored SIGCHLD, the system would discard how the child ended.
  (void)std::signal(SIGCHLD, SIG_DFL);
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &actions, nullptr, argv.data(),
                                 environment_with(settings).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw PointFailure("cannot run {}: {}", arguments.front(), std::strerror(error));
  }
  return child;
}

Outcome run_process(const Names& command, double seconds, const Names& settings) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw PointFailure("cannot run {}: {}", command.front(), std::strerror(errno));
  }
  const Descriptor pipe(ends[0]);
  pid_t child = 0;
  {
    const Descriptor no_input(open("/dev/null", O_RDONLY | O_CLOEXEC));
    const Descriptor writing_end(ends[1]);
    child = start_process(
        command.front(), command,
        {{no_input.number(), STDIN_FILENO}, {ends[1], STDOUT_FILENO}, {ends[1], STDERR_FILENO}},
        settings);
  }
  Outcome outcome = collect_output(pipe.number(), child, seconds);
  int status = 0;
  waitpid(child, &status, 0);
  throw_if_interrupted();
  outcome.status =
      WIFEXITED(status) ? WEXITSTATUS(status) : exit_code::signal_base + WTERMSIG(status);
  return outcome;
}

std::string find_program(const std::string& name) {
  const Names folders = contains(name, "/") ? Names{""} : split(environment("PATH"), ':');
  for (const std::string& folder : folders) {
    const fs::path path = fs::path(folder) / name;
    if (access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path)) {
      return fs::absolute(path);
    }
  }
  return "";
}

} // namespace gbench
