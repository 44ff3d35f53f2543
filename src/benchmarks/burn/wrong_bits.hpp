#pragma once

#include <fmt/core.h>

#include <bit>
#include <cstdint>
#include <string>

namespace gbench::burn {

/// Returns a text such as "expected 0x0f, got 0x0e, so bit 0 is wrong".
template <class Word>
std::string describe_bits(Word expected, Word actual) {
  const Word wrong = expected ^ actual;
  constexpr std::size_t width = 2 + (2 * sizeof(Word));
  return fmt::format("expected {:#0{}x}, got {:#0{}x}, so {} wrong", expected, width, actual, width,
                     std::has_single_bit(wrong)
                         ? fmt::format("bit {} is", std::countr_zero(wrong))
                         : fmt::format("the bits {:#0{}x} are", wrong, width));
}

} // namespace gbench::burn
