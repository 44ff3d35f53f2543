#pragma once

#include "base/channel.hpp"
#include "gbench/value.hpp"

#include <sys/types.h>

namespace gbench {

/// A process that answers over a channel, whose descriptor is its last argument. What it prints
/// goes to stderr. It inherits the environment and the calling thread's CPU binding.
class ChildProcess {
public:
  /// `arguments` start with the name that the process is to have. It reads `input` as its stdin.
  /// Throws PointFailure.
  ChildProcess(const std::string& program, Names arguments, const Channel& its_end, int input = 0);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { stop(0); }

  struct Ending {
    /// 0 if it called exit.
    int signal = 0;
    int exit_code = 0;
  };

  [[nodiscard]] bool has_ended();
  /// Sends SIGTERM.
  void interrupt();
  /// Gives it `seconds` to end by itself, and then kills it.
  Ending stop(double seconds);

  /// How long `stop` waits after the kill. A process that is stuck in a broken GPU's driver never
  /// ends, while a healthy one may need a while to free its memory.
  static inline double seconds_to_die = 20;

private:
  bool ends_within(double seconds);

  pid_t id_ = 0;
  std::optional<Ending> ending_;
};

/// Makes the system kill this process when its parent ends, however that happens. The child calls
/// it.
void die_with_parent();

} // namespace gbench
