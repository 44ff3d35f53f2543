#pragma once

#include "base/files.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace gbench {

/// An unbuffered destination: what has been written survives the process being killed.
class Sink {
public:
  /// This sink writes to stdout.
  Sink();
  /// Makes the folders above the file, and locks it where the file system can. Its content stays
  /// until the first write, and a new file that is never written is removed again. Throws FileError
  /// if another Sink has the file, or if it cannot be written. So does every write.
  explicit Sink(const fs::path& path);
  static Sink standard_error();
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  ~Sink();

  /// `ending` closes the document for now. In a file that we opened the next write replaces it;
  /// elsewhere it is held back until `finish`. If the disk is full, such a file stays as it was.
  void write(std::string_view text, std::string_view ending = {});
  void finish();

  /// Lets `fill` write a draft, which then takes the place of a file that we opened. Whatever goes
  /// wrong, the file is either as it was or complete. Later writes continue it.
  void replace(const std::function<void(Sink& draft)>& fill);

  /// Whether `start_over` has any effect.
  [[nodiscard]] bool is_own_file() const { return is_own_file_; }
  /// The next write replaces the content.
  void start_over() { position_ = 0; }

  [[nodiscard]] bool wants_colour() const;
  /// The width that lines must fit, if there is one.
  [[nodiscard]] std::optional<std::size_t> width() const;

private:
  Sink(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  void lock();
  void put(std::string_view text);
  void replace_tail(std::string_view text);
  [[noreturn]] void fail() const;

  int descriptor_ = -1;
  std::string name_;
  bool is_own_file_ = false;
  bool is_new_and_unwritten_ = false;
  std::int64_t position_ = 0;
  std::string held_ending_;
};

/// Throws FileError if a Sink has the file open, on a file system with locks.
void check_not_in_use(const fs::path& path);

/// Throws FileError if the file could not be written. Touches nothing.
void check_writable(const fs::path& path);

} // namespace gbench
