#pragma once

#include <exception>

namespace gbench {

/// Thrown at a safe place after a signal, so that results are saved on the way out.
class Interrupted : public std::exception {
public:
  explicit Interrupted(int signal) : signal_(signal) {}
  [[nodiscard]] int signal() const { return signal_; }
  [[nodiscard]] const char* what() const noexcept override;

private:
  int signal_;
};

/// From here on SIGINT, SIGTERM, SIGHUP and SIGPIPE only make throw_if_interrupted throw.
/// Another signal, some two seconds later, ends the process at once.
void defer_signals();

bool interrupted();
void throw_if_interrupted();

} // namespace gbench
