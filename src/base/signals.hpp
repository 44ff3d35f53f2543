#pragma once

#include <exception>

namespace gbench {

/// Thrown at a safe place after a signal, so that results are saved on the way out.
struct Interrupted : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

/// From here on SIGINT, SIGTERM, SIGHUP and SIGPIPE only make throw_if_interrupted throw.
/// Another signal, some two seconds later, ends the process at once.
void defer_signals();

bool interrupted();
void throw_if_interrupted();

/// Sets the text with which report_interruption says what has become of the results so far. It must
/// be a literal.
void set_state_of_results(const char* state);

/// Names the signal on stderr, and returns its exit code.
int report_interruption();

} // namespace gbench
