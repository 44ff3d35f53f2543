#include "results/sink.hpp"

#include "base/console.hpp"
#include "base/signals.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <optional>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace gbench {
namespace {

/// Any other error means that the file system has no locks, which must not stop a run.
bool is_locked_by_another(int descriptor, int kind) {
  return flock(descriptor, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

[[noreturn]] void refuse_file_in_use(const std::string& name) {
  throw FileError("cannot write {}: another run is still writing it; wait for its end, or name "
                  "another file",
                  name);
}

} // namespace

Sink::Sink() : Sink(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "stdout") {}

Sink::Sink(const fs::path& path) : name_(path) {
  std::error_code reported_by_open;
  fs::create_directories(path.parent_path(), reported_by_open);
  const bool is_new = !fs::exists(fs::symlink_status(path, reported_by_open));
  descriptor_ = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    fail();
  }
  is_own_file_ = !fs::is_other(path, reported_by_open);
  if (is_own_file_) {
    lock();
    is_new_and_unwritten_ = is_new && lseek(descriptor_, 0, SEEK_END) == 0;
  }
}

void Sink::lock() {
  // Another run may have replaced or removed the file between our opening it and locking it.
  const auto has_lost_its_name = [&] {
    struct stat opened{};
    struct stat named{};
    return fstat(descriptor_, &opened) == 0 && opened.st_nlink == 0 &&
           (stat(name_.c_str(), &named) != 0 || named.st_ino != opened.st_ino);
  };
  if (is_locked_by_another(descriptor_, LOCK_EX) || has_lost_its_name()) {
    close(descriptor_);
    refuse_file_in_use(name_);
  }
}

Sink Sink::standard_error() {
  return {STDERR_FILENO, "stderr"};
}

Sink::~Sink() {
  // Without locks, another run may have written it meanwhile.
  if (is_new_and_unwritten_ && lseek(descriptor_, 0, SEEK_END) == 0) {
    unlink(name_.c_str());
  }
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
  replace_tail(std::string(text).append(ending));
  position_ += std::ssize(text);
  is_new_and_unwritten_ = false;
}

void Sink::replace(const std::function<void(Sink&)>& fill) {
  // The draft stays open, so the file is locked at every moment.
  std::optional<Sink> draft;
  replace_whole(name_, [&](const fs::path& path) {
    draft.emplace(path);
    draft->name_ = name_;
    draft->is_new_and_unwritten_ = false;
    fill(*draft);
  });
  if (draft) {
    std::swap(descriptor_, draft->descriptor_);
    position_ = draft->position_;
    is_new_and_unwritten_ = false;
  }
}

void Sink::replace_tail(std::string_view text) {
  const off_t old_size = lseek(descriptor_, 0, SEEK_END);
  position_ = std::min(position_, old_size); // someone else may have cut the file
  const auto overlap = std::min(static_cast<std::size_t>(old_size - position_), text.size());
  // What needs new space goes first, so that nothing is overwritten unless all of it fits.
  try {
    put(text.substr(overlap));
  } catch (const FileError&) {
    [[maybe_unused]] const int keeps_first_error = ftruncate(descriptor_, old_size);
    throw;
  }
  lseek(descriptor_, position_, SEEK_SET);
  put(text.substr(0, overlap));
  const off_t size = position_ + std::ssize(text);
  if (size < old_size && ftruncate(descriptor_, size) != 0) {
    fail();
  }
}

void Sink::finish() {
  put(std::exchange(held_ending_, ""));
}

bool Sink::wants_colour() const {
  return console::wants_colour(descriptor_);
}

std::optional<std::size_t> Sink::width() const {
  return is_own_file_ ? std::nullopt : console::width_of(descriptor_);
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

void check_not_in_use(const fs::path& path) {
  if (std::error_code is_new; fs::is_regular_file(path, is_new)) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (is_locked_by_another(file.number(), LOCK_SH)) {
      refuse_file_in_use(path);
    }
  }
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
