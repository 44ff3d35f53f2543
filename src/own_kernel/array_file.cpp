#include "own_kernel/array_file.hpp"

#include "backends/cpu/host_memory.hpp"
#include "base/text.hpp"
#include "benchmarks/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <ranges>

namespace gbench::own {
namespace {

struct StoredArray {
  NpyHeader header;
  const ElementType* type;
};

const ElementType* type_of(const NpyHeader& header, const ElementType& wanted) {
  static const std::map<std::string, std::string> names{
      {"b1", "uint8"},   {"i1", "int8"},    {"i2", "int16"},   {"i4", "int32"},  {"i8", "int64"},
      {"u1", "uint8"},   {"u2", "uint16"},  {"u4", "uint32"},  {"u8", "uint64"}, {"f2", "float16"},
      {"f4", "float32"}, {"f8", "float64"}, {"V2", "bfloat16"}};
  // NumPy has no bfloat16, so people save its bits.
  if (wanted.format == Format::bfloat16 && (header.type == "u2" || header.type == "i2")) {
    return &wanted;
  }
  return names.contains(header.type) ? find_type(names.at(header.type)) : nullptr;
}

Tuple without_ones(Tuple shape) {
  std::erase(shape, 1);
  return shape;
}

NpyHeader header_of(const Location& where, const std::string& file) {
  try {
    const FileStart start = read_file_start(file);
    if (!is_npy(start)) {
      throw InvalidPoint("it is no .npy file; write one array with numpy.save");
    }
    return read_npy_header(start);
  } catch (const FileError& error) {
    where.fail("{}", error.what());
  } catch (const InvalidPoint& error) {
    where.fail("{}: {}", file, error.what());
  }
}

StoredArray inspect(const ArgumentInstance& array, const std::string& file) {
  const Location& where = array.declared->where;
  const NpyHeader header = header_of(where, file);
  const ElementType* type = type_of(header, *array.type);
  if (type == nullptr) {
    where.fail("{}: its type {} is no plain number; convert it with astype", file,
               header.spelled_type);
  }
  // A flat array may hold one of any shape.
  const Tuple stored = without_ones(header.shape);
  const Tuple declared = without_ones(array.shape);
  if (header.data_bytes / type->bytes != array.size ||
      (stored.size() > 1 && stored.size() == declared.size() && stored != declared)) {
    where.fail(
        "{}: its shape is ({}), but that of {} is ({}); size(\"FILE.npy\") gives a file's size",
        file, fmt::join(header.shape, ", "), array.declared->name, fmt::join(array.shape, ", "));
  }
  return {header, type};
}

std::optional<Bits> converted(Bits bits, const ElementType& from, const ElementType& to,
                              bool may_round) {
  const double value = from.decode(bits);
  if (&from == &to) {
    return bits;
  }
  if (to.is_float()) {
    const double result = to.decode(to.encode(value));
    const bool is_same = result == value || std::isnan(value);
    return is_same || (may_round && std::isfinite(result)) ? std::optional(to.encode(value))
                                                           : std::nullopt;
  }
  if (from.is_float() && (value != std::floor(value) || std::abs(value) > 0x1p64)) {
    return std::nullopt;
  }
  const __int128_t whole = from.is_float() ? static_cast<__int128_t>(value) : from.integer(bits);
  return whole >= to.lowest() && whole <= to.highest() ? std::optional(static_cast<Bits>(whole))
                                                       : std::nullopt;
}

/// Returns the place in a Fortran-order file of the element that is at `place` in C's order.
std::uint64_t column_major_place(std::uint64_t place, const Tuple& shape) {
  std::uint64_t result = 0;
  for (const std::int64_t extent : std::views::reverse(shape)) {
    const auto length = static_cast<std::uint64_t>(extent);
    result = (result * length) + (place % length);
    place /= length;
  }
  return result;
}

} // namespace

Tuple shape_of_array_file(const Location& where, const std::string& name) {
  return header_of(where, std::filesystem::path(where.file).parent_path() / name).shape;
}

void check_array_file(const ArgumentInstance& array, const std::string& file) {
  inspect(array, file);
}

Buffer read_array_file(const ArgumentInstance& array, const std::string& file, bool may_round) {
  const auto [header, type] = inspect(array, file);
  Buffer stored = allocate_host(header.data_bytes, HugePages::transparent);
  std::ifstream stream(file, std::ios::binary);
  if (!stream.seekg(static_cast<std::streamoff>(header.data_start))
           .read(reinterpret_cast<char*>(stored.get()),
                 static_cast<std::streamsize>(header.data_bytes))) {
    throw FileError("cannot read {}", file);
  }
  if (type == array.type && !header.is_big_endian && !header.column_major) {
    return stored;
  }
  Buffer values = allocate_host(array.bytes(), HugePages::transparent);
  for (std::uint64_t place = 0; place < array.size; ++place) {
    std::byte* element =
        stored.get() +
        (type->bytes * (header.column_major ? column_major_place(place, header.shape) : place));
    std::reverse(element, element + (header.is_big_endian ? type->bytes : 0));
    Bits bits = 0;
    std::memcpy(&bits, element, type->bytes);
    const std::optional<Bits> result = converted(bits, *type, *array.type, may_round);
    if (!result) {
      array.declared->where.fail("{} holds {}, and its {} for {} is no {}; convert it with astype",
                                 file, type->name, type->text(bits), array.element_name(place),
                                 array.type->name);
    }
    std::memcpy(values.get() + (place * array.type->bytes), &*result, array.type->bytes);
  }
  return values;
}

} // namespace gbench::own
