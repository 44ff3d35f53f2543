#include "analyze/read/input.hpp"

#include "base/files.hpp"
#include "gbench/errors.hpp"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <unistd.h>

namespace gbench::analyze {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 17;
constexpr std::size_t max_file_bytes = std::size_t{1} << 31;

std::size_t count_lines(std::string_view text) {
  std::size_t lines = 0;
  for (std::size_t at = text.find('\n'); at != std::string_view::npos;
       at = text.find('\n', at + 1)) {
    ++lines;
  }
  return lines;
}

} // namespace

Input::Input(const std::string& file) : name_(file == "-" ? "stdin" : file), chunk_(chunk_bytes) {
  if (file == "-") {
    return;
  }
  if (std::error_code reported_by_open; fs::is_regular_file(file, reported_by_open)) {
    check_size(fs::file_size(file));
  }
  descriptor_ = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) {
    throw FileError("cannot read {}: {}", name_, std::strerror(errno));
  }
}

Input::~Input() {
  if (descriptor_ != STDIN_FILENO) {
    close(descriptor_);
  }
}

std::string_view Input::peek() {
  sgetc();
  return {gptr(), egptr()};
}

std::size_t Input::line() const {
  return 1 + earlier_lines_ + count_lines({eback(), gptr()});
}

Input::int_type Input::underflow() {
  earlier_lines_ += count_lines({eback(), egptr()});
  // Chunks are filled whole, so that a header is found in the first one even from a slow pipe.
  std::size_t size = 0;
  for (ssize_t count = 1; count > 0 && size < chunk_.size();) {
    count = read(descriptor_, &chunk_[size], chunk_.size() - size);
    if (count < 0) {
      throw FileError("cannot read {}: {}", name_, std::strerror(errno));
    }
    size += static_cast<std::size_t>(count);
  }
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  const bool marked = bytes_read_ == 0 && std::string_view(chunk_.data(), size).starts_with(mark);
  bytes_read_ += size;
  check_size(bytes_read_);
  setg(chunk_.data(), chunk_.data() + (marked ? mark.size() : 0), chunk_.data() + size);
  return gptr() == egptr() ? traits_type::eof() : traits_type::to_int_type(*gptr());
}

void Input::check_size(std::size_t bytes) const {
  if (bytes > max_file_bytes) {
    throw UsageError("{} is over the limit of 2 GiB for a result file; split it", name_);
  }
}

} // namespace gbench::analyze
