#include "base/crashes.hpp"

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <semaphore.h>
#include <unistd.h>
#include <vector>

namespace gbench {
namespace {

constexpr int called_exit = -1;

std::atomic<bool> is_trapping{false};
std::atomic<int> cause{0};

/// Unlike a condition variable, it may be posted from a signal handler.
sem_t* wake_up() {
  static sem_t semaphore;
  [[maybe_unused]] static const int initialised = sem_init(&semaphore, 0, 0);
  return &semaphore;
}

[[noreturn]] void stop_thread(int signal) {
  int none = 0;
  cause.compare_exchange_strong(none, signal);
  // The thread may hold a lock of the allocator, so saving the run can hang in its turn.
  constexpr unsigned seconds_to_save = 30;
  alarm(seconds_to_save);
  sem_post(wake_up());
  for (;;) {
    pause();
  }
}

/// OpenMP's runtime exits when it cannot start a thread.
void trap_exit() {
  if (is_trapping) {
    stop_thread(called_exit);
  }
}

} // namespace

CrashTrap::CrashTrap() {
  wake_up();
  prepare_thread_for_crash();
  struct sigaction action{};
  action.sa_handler = stop_thread;
  action.sa_flags = SA_ONSTACK;
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals.at(index), &action, &earlier_.at(index));
  }
  is_trapping = true;
}

CrashTrap::~CrashTrap() {
  is_trapping = false;
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals.at(index), &earlier_.at(index), nullptr);
  }
}

std::string wait_for_crash(double seconds) {
  constexpr long billion = 1'000'000'000;
  timespec deadline{};
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_nsec += static_cast<long>(seconds * billion);
  deadline = {deadline.tv_sec + (deadline.tv_nsec / billion), deadline.tv_nsec % billion};
  while (sem_timedwait(wake_up(), &deadline) != 0 && errno == EINTR) {
  }
  if (cause == 0) {
    return "";
  }
  return cause == called_exit ? "it called exit, or its runtime did" : strsignal(cause);
}

void stop_waiting_for_crash() {
  sem_post(wake_up());
}

void prepare_thread_for_crash() {
  // Each call of exit uses up a handler, and all threads of a team may make one.
  constexpr int most_threads = 4096;
  static std::atomic<int> handlers{0};
  [[maybe_unused]] thread_local const bool has_handler =
      handlers++ < most_threads && std::atexit(trap_exit) == 0;

  constexpr std::size_t bytes = std::size_t{64} << 10U;
  static thread_local std::vector<std::byte> memory;
  if (stack_t stack{}; sigaltstack(nullptr, &stack) == 0 && stack.ss_flags == SS_DISABLE) {
    memory.resize(bytes);
    stack = {.ss_sp = memory.data(), .ss_flags = 0, .ss_size = bytes};
    sigaltstack(&stack, nullptr);
  }
}

} // namespace gbench
