#include "benchmarks/histogram/sample_file.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "benchmarks/npy.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <cctype>
#include <map>

namespace gbench::histogram {
namespace {

SampleFile describe_npy(const NpyHeader& header) {
  static const std::map<std::string_view, std::string> types{
      {"i1", "int8"},  {"u1", "uint8"}, {"i2", "int16"},   {"u2", "uint16"},
      {"i4", "int32"}, {"i8", "int64"}, {"f4", "float32"}, {"f8", "float64"}};
  if (header.is_big_endian || !types.contains(header.type)) {
    throw InvalidPoint("its .npy type {} is {}; convert it with astype", header.spelled_type,
                       header.is_big_endian ? "big-endian" : "none of those of --dtype");
  }
  return {.data_start = header.data_start,
          .data_bytes = header.data_bytes,
          .type = types.at(header.type),
          .shape = header.shape,
          .column_major = header.column_major};
}

/// Text consists of printable characters with digits and separators among them. Raw samples of one
/// byte may well all be printable, but seldom have both. A header or a comment may hold a few other
/// characters.
bool looks_like_text(std::string_view start) {
  std::string text(start);
  // Windows PowerShell redirects output as UTF-16.
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    text.erase(0, 2);
    if (std::erase(text, '\0') > (start.size() / 2)) {
      return false;
    }
  } else if (text.starts_with("\xEF\xBB\xBF")) {
    text.erase(0, 3);
  }
  const auto count = [&](const auto& test) {
    return std::ranges::count_if(
        text, [&](char letter) { return test(static_cast<unsigned char>(letter)); });
  };
  const auto digits = count([](int byte) { return std::isdigit(byte) != 0; });
  const auto separators =
      count([](int byte) { return std::isspace(byte) != 0 || byte == ',' || byte == ';'; });
  const auto controls =
      count([](int byte) { return std::iscntrl(byte) != 0 && std::isspace(byte) == 0; });
  const auto beyond_ascii = count([](int byte) { return byte > 127; });
  return controls == 0 && separators > 0 && 8 * digits >= std::ssize(text) - separators &&
         digits > 0 && 8 * beyond_ascii <= std::ssize(text);
}

} // namespace

SampleFile inspect_sample_file(const std::string& name) {
  const FileStart file = read_file_start(name);
  try {
    if (is_npy(file)) {
      return describe_npy(read_npy_header(file));
    }
  } catch (const InvalidPoint& error) {
    throw InvalidPoint("--input {}: {}", name, error.what());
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
  return {.data_bytes = file.size, .looks_like_text = looks_like_text(file.bytes)};
}

} // namespace gbench::histogram
