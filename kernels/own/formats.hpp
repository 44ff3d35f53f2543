#pragma once

// The number formats of a user's arrays. The host, the verifier and the user's own host code all
// include this, so it needs no prelude and keeps its names in a namespace.

#ifdef PORTABLE_ON_GPU
#define GBENCH_FUNCTION __device__ inline
#else
#define GBENCH_FUNCTION inline
#endif

namespace gbench_own {

using Word = unsigned long long;

enum class Format : unsigned char { is_signed, is_unsigned, float16, bfloat16, float32, float64 };

template <class To, class From>
GBENCH_FUNCTION To same_bits(From from) {
  const union {
    From from;
    To to;
  } both{from};
  return both.to;
}

/// Rounds to the nearest 16-bit float with that many bits of fraction, and to even on a tie.
GBENCH_FUNCTION Word round_to_half(double value, int fraction_bits) {
  const Word bits = same_bits<Word>(value);
  const Word sign = (bits >> 63U) << 15U;
  const Word fraction = bits & ((Word{1} << 52U) - 1);
  const int exponent = static_cast<int>((bits >> 52U) & 0x7FFU) - 1023;
  const int bias = (1 << (14 - fraction_bits)) - 1;
  if (exponent > bias) {
    const Word infinity = (Word{0x7FFF} >> fraction_bits) << fraction_bits;
    return sign | (exponent == 1024 && fraction != 0 ? 0x7FFF : infinity);
  }
  const int field = exponent + bias - 1;
  const int shift = 52 - fraction_bits + (field < 0 ? -field : 0);
  if (shift > 54) {
    return sign;
  }
  // The leading bit is kept, so a fraction that rounds up carries into the exponent.
  const Word digits = fraction | (Word{1} << 52U);
  const Word rounded = (digits + (Word{1} << (shift - 1)) - 1 + ((digits >> shift) & 1U)) >> shift;
  return sign | (rounded + (static_cast<Word>(field < 0 ? 0 : field) << fraction_bits));
}

GBENCH_FUNCTION float float16_value(unsigned bits) {
  const unsigned field = (bits >> 10U) & 31U;
  const unsigned fraction = bits & 1023U;
  const unsigned wide_field = field == 31 ? 255 : field + 112;
  const float size = field == 0 ? static_cast<float>(fraction) * 0x1p-24F
                                : same_bits<float>((wide_field << 23U) | (fraction << 13U));
  return (bits & 0x8000U) != 0 ? -size : size;
}

GBENCH_FUNCTION Word encode_float(Format format, double value) {
  if (format == Format::float64) {
    return same_bits<Word>(value);
  }
  return format == Format::float32 ? same_bits<unsigned>(static_cast<float>(value))
                                   : round_to_half(value, format == Format::float16 ? 10 : 7);
}

GBENCH_FUNCTION long long signed_value(Word bits, unsigned bytes) {
  const unsigned unused = 64 - (8 * bytes);
  return static_cast<long long>(bits << unused) >> unused;
}

GBENCH_FUNCTION double decode(Format format, unsigned bytes, Word bits) {
  switch (format) {
  case Format::is_signed:
    return static_cast<double>(signed_value(bits, bytes));
  case Format::is_unsigned:
    return static_cast<double>(bits);
  case Format::float16:
    return static_cast<double>(float16_value(static_cast<unsigned>(bits)));
  case Format::bfloat16:
    return static_cast<double>(same_bits<float>(static_cast<unsigned>(bits << 16U)));
  case Format::float32:
    return static_cast<double>(same_bits<float>(static_cast<unsigned>(bits)));
  default:
    return same_bits<double>(bits);
  }
}

/// Returns what a result holds until the reference writes it: a NaN that no arithmetic gives, or
/// else an integer that differs from place to place.
GBENCH_FUNCTION Word unwritten_bits(Format format, unsigned bytes, Word seed, Word place) {
  const Word bits =
      format >= Format::float16 ? 0x7FFA5A5A5A5A5A5AULL : (seed + place) * 0x9E3779B97F4A7C15ULL;
  return bits >> (64 - (8 * bytes));
}

} // namespace gbench_own
