#include "base/console.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <string>
#include <sys/ioctl.h>
#include <unistd.h>

namespace gbench::console {
namespace {

bool keeps_quiet = false;
bool progress_on_screen = false;

void write(std::string_view text) {
  (void)std::fwrite(text.data(), 1, text.size(), stderr);
}

bool is_capable_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

void say(std::string_view message) {
  const std::string_view prefix = "gbench: ";
  // In a log a message stays on its line, so that it can be searched for.
  const std::size_t width =
      isatty(STDERR_FILENO) != 0 ? width_of(STDERR_FILENO).value_or(SIZE_MAX) : SIZE_MAX;
  std::string text;
  for (const std::string& line : split(message, '\n')) {
    // A command stays whole too, so that it can be copied.
    const bool is_command = trim(line).starts_with("gbench ");
    for (const std::string& part :
         lines_within(printable(line), is_command ? SIZE_MAX : width - prefix.size())) {
      text += (text.empty() ? std::string(prefix) : std::string(prefix.size(), ' ')) + part + '\n';
    }
  }
  print(text);
}

} // namespace

void reserve_standard_streams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) {
      open("/dev/null", O_RDONLY);
    }
  }
}

void divert_stdout() {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // A buffer would lose a kernel's last output when it crashes.
  (void)std::setvbuf(stdout, nullptr, _IONBF, 0);
}

StdoutDiversion::StdoutDiversion() : real_stdout_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
  divert_stdout();
}

StdoutDiversion::~StdoutDiversion() {
  dup2(real_stdout_, STDOUT_FILENO);
  close(real_stdout_);
}

void set_quiet(bool quiet) {
  keeps_quiet = quiet;
}

bool is_quiet() {
  return keeps_quiet;
}

void note(std::string_view message) {
  if (!keeps_quiet) {
    say(message);
  }
}

void error(std::string_view message) {
  say("error: " + std::string(message));
}

void print(std::string_view text) {
  clear_progress();
  write(text);
}

bool shows_progress() {
  return !keeps_quiet && is_capable_terminal(STDERR_FILENO);
}

void show_progress(std::string_view line) {
  // Wrapping is off while the line is drawn, so a narrow terminal cuts it instead of scrolling.
  write("\r\033[K\033[?7l" + std::string(line) + "\033[?7h");
  progress_on_screen = true;
}

void clear_progress() {
  if (progress_on_screen) {
    write("\r\033[K");
    progress_on_screen = false;
  }
}

std::optional<std::size_t> width_of(int descriptor) {
  constexpr std::size_t least = 20;
  if (const long named = std::strtol(environment("COLUMNS").c_str(), nullptr, 10); named > 0) {
    return std::max(static_cast<std::size_t>(named), least);
  }
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0
             ? std::optional(std::max<std::size_t>(size.ws_col, least))
             : std::nullopt;
}

int columns() {
  return static_cast<int>(std::min<std::size_t>(width_of(STDOUT_FILENO).value_or(100), 10'000));
}

bool wants_colour(int descriptor) {
  return is_capable_terminal(descriptor) && environment("NO_COLOR").empty();
}

} // namespace gbench::console
