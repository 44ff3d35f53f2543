#include "backends/python/worker.hpp"

#include "backends/compile/sources.hpp"
#include "base/process.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <nlohmann/json.hpp>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace gbench::python {
namespace {

bool send_with(int channel, std::string text, const std::vector<int>& descriptors) {
  iovec data{text.data(), text.size()};
  msghdr message{};
  message.msg_iov = &data;
  message.msg_iovlen = 1;
  const std::size_t bytes = descriptors.size() * sizeof(int);
  std::vector<char> control(CMSG_SPACE(bytes));
  if (!descriptors.empty()) {
    message.msg_control = control.data();
    message.msg_controllen = control.size();
    auto* header = reinterpret_cast<cmsghdr*>(control.data());
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(bytes);
    std::memcpy(CMSG_DATA(header), descriptors.data(), bytes);
  }
  return sendmsg(channel, &message, MSG_NOSIGNAL) >= 0;
}

} // namespace

Worker::Worker(const std::string& interpreter) {
  // In a folder of its own, it cannot import a numpy.py that lies in the user's.
  const fs::path script = folder_.path() / "worker.py";
  write_file(script, embedded_kernels().at("python/worker.py"));
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw PointFailure("cannot run {}: {}", interpreter, std::strerror(errno));
  }
  channel_ = std::make_unique<Descriptor>(ends[0]);
  const Descriptor output(
      open((folder_.path() / "output").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  process_ = start_process({interpreter, script}, Descriptor(ends[1]), output);
}

Worker::~Worker() {
  stop();
}

int Worker::stop() {
  int status = 0;
  if (is_alive()) {
    kill(process_, SIGKILL);
    waitpid(std::exchange(process_, 0), &status, 0);
  }
  return status;
}

std::string Worker::take_output() {
  const std::string output = read_file(folder_.path() / "output");
  return output.substr(std::exchange(output_taken_, output.size()));
}

void Worker::report_death() {
  // The channel closes just before the process ends, and a kill would hide its own exit code.
  constexpr int patience_milliseconds = 200;
  poll(nullptr, 0, patience_milliseconds);
  const int status = stop();
  throw_if_interrupted();
  const std::string last_words = split(trim(take_output()), '\n').back();
  throw PointFailure("the Python worker died ({}){}",
                     WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                         : fmt::format("exit code {}", WEXITSTATUS(status)),
                     last_words.empty() ? "" : ": " + last_words);
}

nlohmann::json Worker::ask(const nlohmann::json& request, const std::vector<int>& descriptors) {
  if (!is_alive()) {
    throw PointFailure("the Python worker has died");
  }
  if (!send_with(channel_->number(),
                 request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
                 descriptors)) {
    report_death();
  }
  constexpr int poll_milliseconds = 100;
  for (pollfd readable{channel_->number(), POLLIN, 0};
       poll(&readable, 1, poll_milliseconds) <= 0;) {
    if (interrupted()) {
      stop();
      throw_if_interrupted();
    }
  }
  std::array<char, 16384> text{};
  const ssize_t size = recv(channel_->number(), text.data(), text.size(), 0);
  nlohmann::json reply = nlohmann::json::parse(
      text.begin(), text.begin() + std::max<ssize_t>(size, 0), nullptr, false);
  if (!reply.is_object()) {
    report_death();
  }
  if (reply.contains("error")) {
    throw PointFailure("{}", reply["error"].get<std::string>());
  }
  return reply;
}

} // namespace gbench::python
