#pragma once

// Lets one thread learn of another's crash, and outlive it.

#include <array>
#include <csignal>
#include <string>

namespace gbench {

/// While one exists, a thread that faults, aborts or calls exit is stopped where it is, and
/// wait_for_crash returns.
class CrashTrap {
public:
  CrashTrap();
  CrashTrap(const CrashTrap&) = delete;
  CrashTrap& operator=(const CrashTrap&) = delete;
  ~CrashTrap();

private:
  static constexpr std::array signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  std::array<struct sigaction, signals.size()> earlier_{};
};

/// What happened, or nothing after `seconds`.
std::string wait_for_crash(double seconds);
void stop_waiting_for_crash();

/// Lets the calling thread be trapped also when it overflows its stack, or exits beside another.
void prepare_thread_for_crash();

} // namespace gbench
