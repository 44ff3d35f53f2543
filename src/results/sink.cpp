#include "results/sink.hpp"

#include "base/console.hpp"
#include "base/signals.hpp"
#include "gbench/errors.hpp"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>

namespace gbench {

Sink::Sink(const fs::path& path) : name_(path) {
  std::error_code reported_by_open;
  fs::create_directories(path.parent_path(), reported_by_open);
  descriptor_ = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    fail();
  }
  is_own_file_ = fs::is_regular_file(path);
}

Sink Sink::standard_error() {
  return {STDERR_FILENO, "stderr"};
}

Sink::~Sink() {
  if (descriptor_ > STDERR_FILENO) {
    close(descriptor_);
  }
}

void Sink::write(std::string_view text, std::string_view ending) {
  if (!is_own_file_) {
    console::clear_progress();
    put(text);
    held_ending_ = ending;
    return;
  }
  put(std::string(text).append(ending));
  lseek(descriptor_, -static_cast<off_t>(ending.size()), SEEK_CUR);
}

void Sink::finish() {
  put(std::exchange(held_ending_, ""));
}

void Sink::clear() {
  if (ftruncate(descriptor_, 0) != 0 || lseek(descriptor_, 0, SEEK_SET) != 0) {
    fail();
  }
}

bool Sink::wants_colour() const {
  return console::wants_colour(descriptor_);
}

void Sink::put(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written < 0) {
      fail();
    }
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

void Sink::fail() const {
  const int error = errno;
  if (error == EPIPE) {
    throw_if_interrupted();
  }
  throw FileError("cannot write {}: {}", name_, std::strerror(error));
}

void replace_file(const fs::path& path, std::string_view content) {
  Sink file(path);
  if (file.is_own_file()) {
    file.clear();
  }
  file.write(content);
}

void check_writable(const fs::path& path) {
  std::error_code unreadable;
  if (fs::is_directory(path, unreadable)) {
    throw FileError("cannot write {}: it is a folder", path.string());
  }
  const fs::path whole = fs::absolute(path);
  fs::path existing = whole;
  while (!fs::exists(existing, unreadable) && existing != existing.root_path()) {
    existing = existing.parent_path();
  }
  if (existing != whole && !fs::is_directory(existing)) {
    throw FileError("cannot write {}: {} is not a folder", path.string(), existing.string());
  }
  if (access(existing.c_str(), W_OK) != 0) {
    throw FileError("cannot write {}: {}", path.string(), std::strerror(errno));
  }
}

} // namespace gbench
