#pragma once

// This file defines what an array and its guard zones hold before a launch.

#include "own/elements.hpp"

/// Each product here is exact, so the host and the device agree whether or not they fuse it.
template <Variation variation>
DEVICE Bits random_float(const Contents& contents, u64 seed, u64 i) {
  u32 bits = random_bits(seed, i);
  if constexpr (variation == Variation::skewed) {
    const u32 other = random_bits(seed + 2, i);
    bits = other > bits ? other : bits;
  }
  f64 value = contents.low + (contents.span * (static_cast<i32>(bits >> 6U) * 0x1p-26));
  if constexpr (format == Format::float64) {
    value += contents.span * (static_cast<i32>(random_bits(seed + 1, i) >> 6U) * 0x1p-52);
  }
  value = value < contents.highest ? value : contents.highest;
  return bits_of(variation == Variation::both_signs && (bits & 1U) != 0 ? -value : value);
}

template <Variation variation>
DEVICE Bits random_integer(const Contents& contents, u64 seed, u64 i) {
  const u64 bits = (u64{random_bits(seed, i)} << 32U) | random_bits(seed + 1, i);
  const u64 offset = contents.integers == 0
                         ? bits
                         : static_cast<u64>((static_cast<u128>(bits) * contents.integers) >> 64U);
  const u64 value = contents.lowest_integer + offset;
  return static_cast<Bits>(variation == Variation::both_signs && (bits & 1U) != 0 ? 0 - value
                                                                                  : value);
}

template <Variation variation>
DEVICE Bits random_element(const Contents& contents, u64 seed, u64 i) {
  return is_float ? random_float<variation>(contents, seed, i)
                  : random_integer<variation>(contents, seed, i);
}

/// Calls `use(first, count, element)` for each part of the array that has a formula of its own.
/// A loop over one part has no branches, so it runs at the memory's speed.
template <class Use>
DEVICE void for_each_part(const Contents& contents, u64 size, Use use) {
  if (contents.fill == Fill::zeros) {
    use(0, size, [](u64) { return Bits{0}; });
  } else if (contents.fill == Fill::copy) {
    use(0, size, [=](u64 i) { return static_cast<const Bits*>(contents.source)[i]; });
  } else if (contents.fill == Fill::unwritten) {
    use(0, size, [=](u64 i) { return unwritten(contents.seed, i); });
  } else {
    // Ends that never change fail a kernel that looks only there to see if its inputs are new.
    const u64 ends = size > 64 ? 1 : 0;
    const u64 inner = size - (2 * ends);
    const u64 seed = contents.seed;
    if (contents.variation == Variation::both_signs) {
      use(ends, inner,
          [=](u64 i) { return random_element<Variation::both_signs>(contents, seed, i); });
    } else if (contents.variation == Variation::skewed) {
      use(ends, inner, [=](u64 i) { return random_element<Variation::skewed>(contents, seed, i); });
    } else {
      use(ends, inner, [=](u64 i) { return random_element<Variation::none>(contents, seed, i); });
    }
    for (u64 end = 0; end < 2 * ends; ++end) {
      use(end * (size - 1), 1, [=](u64 i) {
        return random_element<Variation::none>(contents, contents.seed_of_ends, i);
      });
    }
  }
}

/// Calls `visit(place, element, its right bits)`. Places count from the start of the first zone.
template <class Visit>
DEVICE void for_own_guards(const GuardedArray& array, Visit visit) {
  Bits* const start = static_cast<Bits*>(array.values) - array.guard;
  for_own_indices(2 * array.guard, [&](u64 n) {
    const u64 place = n < array.guard ? n : n + array.size;
    // Finite values of both signs show any arithmetic on them, which NaN would not.
    const u32 noise = random_bits(array.guard_seed, n);
    const Bits varied =
        is_float ? bits_of(static_cast<i32>(noise) * 0x1p-29) : static_cast<Bits>(noise);
    visit(place, start[place], is_float && array.guards_with_nan ? nan_bits : varied);
  });
}
