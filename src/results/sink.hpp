#pragma once

#include "base/files.hpp"

#include <string>
#include <string_view>

namespace gbench {

/// An unbuffered destination: what has been written survives the process being killed.
class Sink {
public:
  /// stdout.
  Sink() = default;
  /// Makes the folders above the file, and leaves its content. Throws FileError, as does every
  /// write.
  explicit Sink(const fs::path& path);
  static Sink standard_error();
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  ~Sink();

  /// `ending` closes the document for now. In a file that we opened the next write replaces it;
  /// elsewhere it is held back until `finish`.
  void write(std::string_view text, std::string_view ending = {});
  void finish();

  /// Whether `clear` is possible.
  [[nodiscard]] bool is_own_file() const { return is_own_file_; }
  void clear();

  [[nodiscard]] bool wants_colour() const;

private:
  Sink(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  void put(std::string_view text);
  [[noreturn]] void fail() const;

  int descriptor_ = 1;
  std::string name_ = "stdout";
  bool is_own_file_ = false;
  std::string held_ending_;
};

/// Makes the folders above the file, too. Throws FileError.
void replace_file(const fs::path& path, std::string_view content);

/// Throws FileError if the file could not be written. Touches nothing.
void check_writable(const fs::path& path);

} // namespace gbench
