#include "base/signals.hpp"

#include <atomic>
#include <csignal>
#include <cstring>
#include <ctime>
#include <string_view>
#include <unistd.h>

namespace gbench {
namespace {

std::atomic<int> received{0};
std::atomic<std::time_t> received_at{0};

void remember(int signal) {
  // `timeout` signals both its child and the child's group, so a prompt repeat is no impatience.
  const std::time_t now = std::time(nullptr);
  int first = 0;
  if (received.compare_exchange_strong(first, signal)) {
    received_at = now;
    alarm(2);
  } else if (signal != SIGPIPE && now > received_at + 1) {
    (void)std::signal(signal, SIG_DFL);
    (void)std::raise(signal);
  }
}

void explain_delay(int /*signal*/) {
  constexpr std::string_view text =
      "\ngbench: stopping when the running launch ends; signal again to quit at once\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

} // namespace

const char* Interrupted::what() const noexcept {
  return strsignal(signal_);
}

void defer_signals() {
  (void)std::signal(SIGALRM, explain_delay);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    // nohup asks for SIGHUP to stay ignored.
    if (std::signal(signal, remember) == SIG_IGN && signal == SIGHUP) {
      (void)std::signal(signal, SIG_IGN);
    }
  }
}

bool interrupted() {
  return received != 0;
}

void throw_if_interrupted() {
  if (interrupted()) {
    throw Interrupted(received);
  }
}

} // namespace gbench
