#include "benchmarks/histogram/sample_type.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <limits>

namespace gbench::histogram {
namespace {

template <class Float, class Bits>
Rank float_rank_from(Exact bound) {
  const Float nearest = std::max(static_cast<Float>(bound), std::numeric_limits<Float>::lowest());
  const Rank size = std::bit_cast<Bits>(std::abs(nearest));
  return (nearest < 0 ? -size : size) + (nearest < bound ? 1 : 0);
}

} // namespace

Exact SampleType::least_bound() const {
  return type_->is_signed ? -greatest_bound() : 0;
}

Exact SampleType::greatest_bound() const {
  if (type_->floating) {
    return type_->bytes == 4 ? 0x1p128L : std::numeric_limits<double>::max();
  }
  return std::ldexp(1.0L, static_cast<int>(8 * type_->bytes) - (type_->is_signed ? 1 : 0));
}

std::string SampleType::why_invalid(Exact bound) const {
  if (std::isnan(bound)) {
    return "NaN is no bound";
  }
  if (bound < least_bound() || bound > greatest_bound()) {
    return fmt::format("the bounds of {} lie from {} to {}", type_->name,
                       to_text(value_of(least_bound())), to_text(value_of(greatest_bound())));
  }
  return type_->floating || bound == std::floor(bound)
             ? ""
             : fmt::format("the bounds of {} are whole numbers", type_->name);
}

Rank SampleType::rank_from(Exact bound) const {
  if (!type_->floating) {
    return static_cast<Rank>(std::ceil(bound));
  }
  return type_->bytes == 4 ? float_rank_from<float, std::uint32_t>(bound)
                           : float_rank_from<double, std::uint64_t>(bound);
}

Exact SampleType::value_at(Rank rank) const {
  if (!type_->floating) {
    return static_cast<Exact>(rank);
  }
  return type_->bytes == 4 ? Exact{std::bit_cast<float>(static_cast<std::uint32_t>(bits(rank)))}
                           : Exact{std::bit_cast<double>(bits(rank))};
}

std::pair<Rank, Rank> SampleType::extreme_ranks() const {
  if (!type_->floating) {
    return {rank_from(least_bound()), rank_from(greatest_bound()) - 1};
  }
  const Rank infinity = rank_from(std::numeric_limits<Exact>::infinity());
  return {-infinity, infinity};
}

std::uint64_t SampleType::bits(Rank rank) const {
  if (type_->floating && rank < 0) {
    return static_cast<std::uint64_t>(-rank) | (std::uint64_t{1} << ((8 * type_->bytes) - 1));
  }
  return static_cast<std::uint64_t>(rank);
}

Exact exact_of(const Value& number) {
  const auto* whole = std::get_if<std::int64_t>(&number);
  return whole != nullptr ? static_cast<Exact>(*whole) : std::get<double>(number);
}

Value value_of(Exact number) {
  if (number == std::floor(number) && number >= -0x1p63L && number < 0x1p63L) {
    return static_cast<std::int64_t>(number);
  }
  return static_cast<double>(number);
}

} // namespace gbench::histogram
