#pragma once

#include "gbench/value.hpp"

namespace gbench::histogram {

/// A file of samples: NumPy's .npy, or raw values.
struct SampleFile {
  std::uint64_t data_start = 0;
  std::uint64_t data_bytes = 0;
  /// A raw file leaves these three unset.
  std::string type{};
  Tuple shape{};
  bool column_major = false;
  /// Whether a raw file starts like numbers that were written as text.
  bool looks_like_text = false;
};

/// Reads the header alone. Throws InvalidPoint or FileError.
SampleFile inspect_sample_file(const std::string& name);

} // namespace gbench::histogram
