#include "benchmarks/data_type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace gbench {
namespace {

template <class T>
T read(const std::byte* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

} // namespace

std::string DataType::kernel_type() const {
  return fmt::format("{}{}", floating ? 'f' : 'u', 8 * bytes);
}

std::string DataType::signed_kernel_type() const {
  return floating || !is_signed ? kernel_type() : fmt::format("i{}", 8 * bytes);
}

std::string DataType::format(const std::byte* element) const {
  if (floating) {
    return bytes == 4 ? fmt::to_string(read<float>(element))
                      : fmt::to_string(read<double>(element));
  }
  switch (bytes) {
  case 1:
    return fmt::to_string(read<std::int8_t>(element));
  case 2:
    return fmt::to_string(read<std::int16_t>(element));
  case 4:
    return fmt::to_string(read<std::int32_t>(element));
  case 8:
    return fmt::to_string(read<std::int64_t>(element));
  default:
    return fmt::format("{:#x}", read<__uint128_t>(element));
  }
}

const DataType& data_type(const std::string& name) {
  static const std::vector<DataType> types{
      {"float32", {"float", "f32", "fp32", "single"}, 4, true},
      {"float64", {"double", "f64", "fp64"}, 8, true},
      {"int8", {"i8", "int8_t", "char"}, 1},
      {"int16", {"i16", "int16_t", "short"}, 2},
      {"int32", {"i32", "int32_t", "int"}, 4},
      {"int64", {"i64", "int64_t", "long"}, 8},
      {"uint8", {"u8", "uint8_t"}, 1, false, false},
      {"uint16", {"u16", "uint16_t"}, 2, false, false},
      {"uint32", {"u32", "uint32_t", "unsigned"}, 4, false, false},
      {"int128", {"i128", "__int128"}, 16},
  };
  return *std::ranges::find(types, name, &DataType::name);
}

std::vector<Choice> data_type_choices(const Names& names) {
  std::vector<Choice> choices;
  for (const std::string& name : names) {
    choices.push_back({name, data_type(name).aliases});
  }
  return choices;
}

} // namespace gbench
