#pragma once

// The number formats of matrices. Only the host and the verifier include this.

#include "common/host_device.hpp"

struct NumberFormat {
  u32 bytes;
  /// This is 0 for a signed integer.
  u32 exponent_bits;
  /// The upper bits of the fraction, which take part in the arithmetic.
  u32 precision;
};

HOST_DEVICE u32 fraction_bits(const NumberFormat& format) {
  return (8 * format.bytes) - 1 - format.exponent_bits;
}

HOST_DEVICE u64 sign_bit(const NumberFormat& format) {
  return u64{1} << ((8 * format.bytes) - 1);
}

HOST_DEVICE u64 exponent_bias(const NumberFormat& format) {
  return (u64{1} << (format.exponent_bits - 1)) - 1;
}

/// A float has a random sign and mantissa, and lies between 1/8 and 2. An integer is any but the
/// one that cannot be negated.
HOST_DEVICE u64 random_number(const NumberFormat& format, u64 bits) {
  const u64 sign = sign_bit(format);
  if (format.exponent_bits == 0) {
    const u64 number = bits & ((2 * sign) - 1);
    return number == sign ? 1 : number;
  }
  const u32 fraction = fraction_bits(format);
  const u64 mantissa = (bits >> (64 - format.precision)) << (fraction - format.precision);
  return ((bits & 4U) != 0 ? sign : 0) | ((exponent_bias(format) - (bits & 3U)) << fraction) |
         mantissa;
}

HOST_DEVICE u64 negated(const NumberFormat& format, u64 number) {
  return format.exponent_bits == 0 ? 0 - number : number ^ sign_bit(format);
}

/// The largest exponent gives an infinity, whatever the fraction. No right result has it.
HOST_DEVICE f64 value_of(const NumberFormat& format, u64 number) {
  const u64 sign = sign_bit(format);
  if (format.exponent_bits == 0) {
    return static_cast<f64>(static_cast<i64>(number & (sign - 1)) -
                            static_cast<i64>(number & sign));
  }
  const u32 fraction = fraction_bits(format);
  const u64 field = (number & (sign - 1)) >> fraction;
  const u64 bias = exponent_bias(format);
  const u64 exponent = field > 2 * bias ? 2047 : (field == 0 ? 1 : field) + 1023 - bias;
  union {
    u64 bits;
    f64 value;
  } power{exponent << 52U}, digits{(u64{1023} << 52U) | (number << (64 - fraction) >> 12U)};
  const f64 size = power.value * (field == 0 ? digits.value - 1 : digits.value);
  return (number & sign) != 0 ? -size : size;
}

HOST_DEVICE u64 load_number(const NumberFormat& format, const void* array, u64 index) {
  if (format.bytes > 2) {
    return format.bytes == 8 ? static_cast<const u64*>(array)[index]
                             : static_cast<const u32*>(array)[index];
  }
  return format.bytes == 2 ? static_cast<const u16*>(array)[index]
                           : static_cast<const u8*>(array)[index];
}

HOST_DEVICE void store_number(const NumberFormat& format, void* array, u64 index, u64 number) {
  if (format.bytes == 8) {
    static_cast<u64*>(array)[index] = number;
  } else if (format.bytes == 4) {
    static_cast<u32*>(array)[index] = static_cast<u32>(number);
  } else if (format.bytes == 2) {
    static_cast<u16*>(array)[index] = static_cast<u16>(number);
  } else {
    static_cast<u8*>(array)[index] = static_cast<u8>(number);
  }
}
