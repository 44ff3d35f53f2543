#include "base/process.hpp"

#include "base/files.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace gbench {
namespace {

/// Reads until the child closes the pipe. A signal that only gbench received is passed on.
std::string collect_output(int pipe, pid_t child) {
  constexpr int poll_milliseconds = 50;
  std::string output;
  std::array<char, 4096> chunk{};
  while (!interrupted()) {
    pollfd readable{.fd = pipe, .events = POLLIN, .revents = 0};
    if (poll(&readable, 1, poll_milliseconds) > 0) {
      const ssize_t count = read(pipe, chunk.data(), chunk.size());
      if (count <= 0) {
        return output;
      }
      output.append(chunk.data(), static_cast<std::size_t>(count));
    }
  }
  kill(child, SIGTERM);
  return output;
}

} // namespace

pid_t start_process(const std::string& program, Names arguments,
                    const std::vector<Redirection>& redirections) {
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
  const int error = posix_spawnp(&child, program.c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw PointFailure("cannot run {}: {}", arguments.front(), std::strerror(error));
  }
  return child;
}

Outcome run_process(const Names& command) {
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
        {{no_input.number(), STDIN_FILENO}, {ends[1], STDOUT_FILENO}, {ends[1], STDERR_FILENO}});
  }
  std::string output = collect_output(pipe.number(), child);
  int status = 0;
  waitpid(child, &status, 0);
  throw_if_interrupted();
  return {.status =
              WIFEXITED(status) ? WEXITSTATUS(status) : exit_code::signal_base + WTERMSIG(status),
          .output = std::move(output)};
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
