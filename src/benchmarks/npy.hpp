#pragma once

// The header of NumPy's .npy files.

#include "gbench/value.hpp"

namespace gbench {

struct FileStart {
  /// This holds enough of the file for any header.
  std::string bytes;
  /// The size of the whole file.
  std::uint64_t size = 0;
};

/// Throws FileError.
FileStart read_file_start(const std::string& name);

bool is_npy(const FileStart& file);

struct NpyHeader {
  std::uint64_t data_start = 0;
  std::uint64_t data_bytes = 0;
  /// The kind and the bytes, such as f4.
  std::string type{};
  /// The type with its byte order, for messages.
  std::string spelled_type{};
  bool is_big_endian = false;
  Tuple shape{};
  bool column_major = false;
};

/// The file must pass `is_npy`. Throws InvalidPoint, whose message does not name the file.
NpyHeader read_npy_header(const FileStart& file);

} // namespace gbench
