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
const char* state_of_results = nullptr;

void remember(int signal) {
  // `timeout` signals both its child and the child's group, so a prompt repeat does not count as a
  // second request.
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

void set_state_of_results(const char* state) {
  state_of_results = state;
}

int report_interruption() {
  const std::string cause = fmt::format("stopped by a signal ({})", strsignal(received));
  console::note(state_of_results != nullptr ? cause + "; " + state_of_results : cause);
  return exit_code::signal_base + received;
}

} // namespace gbench
