#include "benchmarks/compute/tile_product.hpp"

#include "benchmarks/count_of.hpp"
#include "compute/arguments.hpp"

#include <algorithm>

namespace gbench::compute {
namespace {

NumberFormat accumulator_of(const NumberType& type) {
  if (!type.is_float()) {
    return number_type("int32").format;
  }
  return number_type(type.format.bytes == 8 ? "float64" : "float32").format;
}

/// Returns what each term may lose, as a share of the largest sum. Tensor cores cut bits off and do
/// not round. For float8 they keep only 14.
double term_error(const NumberType& type) {
  if (type.format.bytes == 1) {
    return type.is_float() ? 0x1p-13 : 0;
  }
  return type.format.bytes == 8 ? 0x1p-52 : 0x1p-22;
}

u64 small_integer(const NumberFormat& format, u64 bits) {
  const u64 size = bits % 3;
  const u64 number = format.exponent_bits == 0 || size == 0
                         ? size
                         : (exponent_bias(format) + size - 1) << fraction_bits(format);
  return (bits >> 63U) != 0 ? negated(format, number) : number;
}

} // namespace

TileProduct::TileProduct(const NumberType& type, std::uint32_t b_rows, Inputs inputs,
                         std::uint64_t seed)
    : result_(accumulator_of(type)), b_rows_(b_rows),
      operands_(std::size_t{a_rows + b_rows} * row_bytes) {
  const NumberFormat& format = type.format;
  std::vector<double> numbers(operands_.size() / format.bytes);
  for (u64 index = 0; index < numbers.size() && inputs != Inputs::zeros; ++index) {
    const u64 bits = random_word(seed, index);
    const u64 number =
        inputs == Inputs::random ? random_number(format, bits) : small_integer(format, bits);
    store_number(format, operands_.data(), index, number);
    numbers[index] = value_of(format, load_number(format, operands_.data(), index));
  }
  const u64 depth = row_bytes / format.bytes;
  constexpr double repeats = double{round_steps} * step_bytes / row_bytes;
  const double error =
      inputs == Inputs::random ? term_error(type) * repeats * static_cast<double>(depth) : 0;
  for (u64 element = 0; element < u64{a_rows} * b_rows; ++element) {
    double sum = 0;
    double size = 0;
    for (u64 k = 0; k < depth; ++k) {
      const double term = numbers[(element / b_rows * depth) + k] *
                          numbers[((a_rows + (element % b_rows)) * depth) + k];
      sum += term;
      size += std::abs(term);
    }
    values_.push_back(repeats * sum);
    allowed_errors_.push_back(error * (std::abs(values_.back()) + size));
  }
}

std::vector<std::byte> TileProduct::operands(std::uint32_t shift) const {
  std::vector<std::byte> bytes = operands_;
  std::rotate(bytes.begin(), bytes.begin() + (std::ptrdiff_t{shift} * row_bytes),
              bytes.begin() + (std::ptrdiff_t{a_rows} * row_bytes));
  return bytes;
}

Mismatch TileProduct::compare(const std::vector<std::byte>& product, std::uint32_t shift) const {
  std::uint64_t wrong = 0;
  std::string first;
  for (u64 element = 0; element < values_.size(); ++element) {
    const u64 own = (element + (u64{shift} * b_rows_)) % values_.size();
    const double actual = value_of(result_, load_number(result_, product.data(), element));
    if (std::abs(actual - values_[own]) > allowed_errors_[own] && wrong++ == 0) {
      first = fmt::format("row {}, column {}: expected {:.9g}, got {:.9g}", element / b_rows_,
                          element % b_rows_, values_[own], actual);
    }
  }
  return wrong == 0 ? Mismatch{}
                    : fmt::format("{} in the product; the first is at {}",
                                  count_of(wrong, "wrong element"), first);
}

std::vector<std::uint32_t>
TileProduct::sums_of_threads(const std::vector<std::byte>& product) const {
  std::vector<std::uint32_t> sums(group_threads);
  for (u64 element = 0; element < values_.size(); ++element) {
    const u64 row = element / b_rows_;
    const u64 bits = load_number(result_, product.data(), element);
    sums[(row / 16 * 32) + (row % 8 * 4) + (element % 8 / 2)] +=
        static_cast<u32>(bits + (bits >> 32U));
  }
  return sums;
}

} // namespace gbench::compute
