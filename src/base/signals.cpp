#include "base/signals.hpp"

#include "base/console.hpp"
#include "gbench/errors.hpp"

#include <atomic>
#include <csignal>
#include <cstring>
#include <ctime>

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
  } else if (signal != SIGPIPE && now > received_at + 1) {
    (void)std::signal(signal, SIG_DFL);
    (void)std::raise(signal);
  }
}

} // namespace

void defer_signals() {
  // A file that outgrows its limit is then an error of the write, like a full disk.
  (void)std::signal(SIGXFSZ, SIG_IGN);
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
    throw Interrupted();
  }
}

int report_interruption() {
  console::note(
      fmt::format("stopped by a signal ({}); the rows so far are saved", strsignal(received)));
  return exit_code::signal_base + received;
}

} // namespace gbench
