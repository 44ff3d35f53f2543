#include "benchmarks/histogram/sample_file.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "benchmarks/data_type.hpp"
#include "gbench/errors.hpp"

#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <map>

namespace gbench::histogram {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
/// NumPy itself reads no header beyond 10,000 bytes unless it is told to.
constexpr std::size_t max_header_bytes = 65536;

/// The header is a Python dictionary: {'descr': '<i4', 'fortran_order': False, 'shape': (3, 4), }
class NpyHeader {
public:
  NpyHeader(std::string name, std::string_view start) : name_(std::move(name)) {
    const std::size_t version = npy_magic.size();
    if (start.size() < version + 6 || start[version] < 1 || start[version] > 3) {
      refuse("its .npy header is cut short, or of an unknown version");
    }
    const std::size_t length_bytes = start[version] == 1 ? 2 : 4;
    std::size_t length = 0;
    std::memcpy(&length, &start[version + 2], length_bytes);
    end_ = version + 2 + length_bytes + length;
    if (end_ > start.size()) {
      refuse("its .npy header is cut short, or too long");
    }
    text_ = start.substr(end_ - length, length);
  }

  [[nodiscard]] SampleFile describe(std::uint64_t file_bytes) const {
    const SampleFile file{.data_start = end_,
                          .data_bytes = file_bytes - end_,
                          .type = type(),
                          .shape = shape(),
                          .column_major = value("fortran_order").starts_with("True")};
    auto expected = static_cast<long double>(data_type(file.type).bytes);
    for (const std::int64_t extent : file.shape) {
      expected *= static_cast<long double>(extent);
    }
    if (expected != static_cast<long double>(file.data_bytes)) {
      refuse(fmt::format("its header describes {} bytes of data, but it holds {}",
                         static_cast<double>(expected), file.data_bytes));
    }
    return file;
  }

private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw InvalidPoint("--input {}: {}", name_, reason);
  }

  /// The text from the key's value on.
  [[nodiscard]] std::string_view value(std::string_view key) const {
    const std::size_t colon = text_.find(':', text_.find(key));
    if (colon == std::string::npos) {
      refuse(fmt::format("its .npy header has no {}", key));
    }
    return trim(text_.substr(colon + 1));
  }

  [[nodiscard]] std::string type() const {
    static const std::map<std::string_view, std::string> types{
        {"|i1", "int8"},    {"|u1", "uint8"},  {"<i1", "int8"},  {"<u1", "uint8"},
        {"<i2", "int16"},   {"<u2", "uint16"}, {"<i4", "int32"}, {"<i8", "int64"},
        {"<f4", "float32"}, {"<f8", "float64"}};
    std::string_view code = value("descr");
    if (!code.starts_with('\'') && !code.starts_with('"')) {
      refuse("it holds records; save one field of them");
    }
    code = code.substr(1, code.find(code[0], 1) - 1);
    if (!types.contains(code)) {
      refuse(fmt::format("its .npy type {} is {}; convert it with astype",
                         printable(code.substr(0, 20)),
                         code.starts_with('>') ? "big-endian" : "none of those of --dtype"));
    }
    return types.at(code);
  }

  [[nodiscard]] Tuple shape() const {
    const std::string_view tuple = value("shape");
    if (!tuple.starts_with('(') || !contains(tuple, ")")) {
      refuse("its .npy header has no valid shape");
    }
    Tuple extents;
    for (const std::string& item : split(tuple.substr(1, tuple.find(')') - 1), ',')) {
      const std::string_view digits = trim(item);
      if (!digits.empty()) {
        std::int64_t& extent = extents.emplace_back(-1);
        std::from_chars(digits.data(), digits.data() + digits.size(), extent);
        if (extent < 0) {
          refuse("its .npy header has no valid shape");
        }
      }
    }
    return extents;
  }

  std::string name_;
  std::string_view text_;
  std::size_t end_ = 0;
};

} // namespace

SampleFile inspect_sample_file(const std::string& name) {
  std::error_code error;
  const std::uint64_t bytes = fs::file_size(name, error);
  if (error) {
    throw FileError("cannot read {}: {}", name,
                    fs::exists(name, error) ? "it is not a regular file" : "there is no such file");
  }
  std::string start(std::min<std::uint64_t>(bytes, max_header_bytes), '\0');
  if (!std::ifstream(name, std::ios::binary).read(start.data(), std::ssize(start))) {
    throw FileError("cannot read {}: {}", name, std::strerror(errno));
  }
  if (start.starts_with(npy_magic)) {
    return NpyHeader(name, start).describe(bytes);
  }
  // Read as raw values, these would give a result that means nothing.
  const std::string extension = lower(fs::path(name).extension().string());
  if (!extension.empty() &&
      contains(".npy .npz .csv .tsv .txt .json .gz .zip .png .jpg .jpeg .tif .tiff .bmp ",
               extension + " ")) {
    throw InvalidPoint("--input {}: it is neither a .npy file nor raw values; write one array with "
                       "numpy.save",
                       name);
  }
  return {.data_bytes = bytes};
}

} // namespace gbench::histogram
