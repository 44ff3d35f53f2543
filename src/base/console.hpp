#pragma once

// Everything that goes to stderr: notes, errors, and the progress line below them.

#include <optional>
#include <string_view>

namespace gbench::console {

/// Keeps a file that is opened later from taking the number of a closed stdout or stderr, and with
/// it their text. Writing to them still fails.
void reserve_standard_streams();

/// Sends whatever is printed to stdout from now on to stderr, at once. A Sink that already exists
/// still writes to the real stdout.
void divert_stdout();

/// Diverts stdout while it exists. Use it while a driver is loaded, before any Sink is made.
class StdoutDiversion {
public:
  StdoutDiversion();
  StdoutDiversion(const StdoutDiversion&) = delete;
  StdoutDiversion& operator=(const StdoutDiversion&) = delete;
  ~StdoutDiversion();

private:
  int real_stdout_;
};

/// Silences notes and progress, but not errors.
void set_quiet(bool quiet);
bool is_quiet();

void note(std::string_view message);
void error(std::string_view message);
/// Prints text that the user asked for, exactly as it is.
void print(std::string_view text);

/// Whether stderr is a terminal that wants a progress line.
bool shows_progress();
void show_progress(std::string_view line);
void clear_progress();

/// Returns the width that COLUMNS names, or else that of the terminal. A pipe or a file has none.
std::optional<std::size_t> width_of(int descriptor);
/// Returns the width of stdout, or else 100.
int columns();

/// Whether the descriptor is a terminal, and the user has not turned colour off.
bool wants_colour(int descriptor);

} // namespace gbench::console
