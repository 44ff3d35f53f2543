#pragma once

#include <streambuf>
#include <string>
#include <string_view>
#include <vector>

namespace gbench::analyze {

/// Reads a file, or stdin for "-", a chunk at a time, and skips a byte order mark. Throws
/// FileError, and UsageError beyond 2 GiB.
class Input : public std::streambuf {
public:
  explicit Input(const std::string& file);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() override;

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Returns the rest of the current chunk, which is empty only at the end of the file.
  std::string_view peek();
  void skip(std::size_t bytes) { gbump(static_cast<int>(bytes)); }

  /// Returns the line that reading has reached, counted from 1.
  [[nodiscard]] std::size_t line() const;

protected:
  int_type underflow() override;

private:
  void check_size(std::size_t bytes) const;

  std::string name_;
  int descriptor_ = 0;
  std::vector<char> chunk_;
  std::size_t bytes_read_ = 0;
  std::size_t earlier_lines_ = 0;
};

} // namespace gbench::analyze
