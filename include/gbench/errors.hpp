#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace gbench {

namespace exit_code {
inline constexpr int success = 0;
inline constexpr int failure = 1;
inline constexpr int usage = 2;
inline constexpr int wrong_result = 3;
/// A regression or an outlier was found.
inline constexpr int finding = 4;
inline constexpr int signal_base = 128;
} // namespace exit_code

/// An error has a message of one or two lines, which names the option or file, the cause, and the
/// remedy.
class Error : public std::runtime_error {
public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The command line is at fault.
struct UsageError : Error {
  using Error::Error;
};

/// One point of a sweep cannot run; --skip-invalid-parameters turns this into a skipped row.
struct InvalidPoint : UsageError {
  using UsageError::UsageError;
};

struct Parameter;

/// A point that is invalid only on this device or in this implementation. Where the user did not
/// ask for that very point, it becomes a skipped row.
struct Unsupported : InvalidPoint {
  /// `cause` is the option whose value is at fault, or null if no value would do.
  Unsupported(const Parameter* cause, std::string_view reason)
      : InvalidPoint("{}", reason), option(cause) {}

  const Parameter* option;
};

/// A point failed at run time. It is recorded and the sweep goes on.
struct PointFailure : Error {
  using Error::Error;
};

/// A launch has failed its verification. The row is `wrong`, and the sweep goes on.
struct WrongResult : Error {
  using Error::Error;
};

/// A back end, driver or device that was asked for is not there.
struct NoDevice : Error {
  using Error::Error;
};

struct FileError : Error {
  using Error::Error;
};

} // namespace gbench
