// Generates and checks STREAM's arrays on the device that holds them. Inputs are a function of the
// index, so the reference reads no memory that a kernel could have changed. It shares no code with
// the kernels.
// Constant: ELEMENT.

#include "common/portable.hpp"
#include "stream/arguments.hpp"
#include "stream/verifier_arguments.hpp"

using T = ELEMENT;

constexpr u64 guard = guard_bytes / sizeof(T);
constexpr f64 epsilon = sizeof(T) == 4 ? 0x1p-23 : 0x1p-52;

/// Floats fill [1, 2), so sums neither cancel nor leave the normal range. Integers are odd and
/// positive, so no term of a reduction is zero.
DEVICE T input(u64 seed, Content array, u64 position) {
  const u64 bits = random_bits(random_bits(seed, static_cast<u64>(array)), position);
  if constexpr (is_floating<T>) {
    constexpr u32 dropped = sizeof(T) == 4 ? 41 : 12;
    return 1 + (static_cast<T>(static_cast<i64>(bits >> dropped)) * static_cast<T>(epsilon));
  } else {
    const u128 wide = (static_cast<u128>(bits * bits) << 64U) | bits;
    return static_cast<T>(static_cast<u128>(static_cast<T>(wide)) >> 1U | 1U);
  }
}

DEVICE bool is_guard(const VerifierArguments& arguments, u64 position) {
  return position < guard || position >= guard + arguments.size;
}

DEVICE T expected_at(const VerifierArguments& arguments, u64 position) {
  const auto of = [&](Content array) { return input(arguments.seed, array, position); };
  if (arguments.content <= Content::c) {
    return of(arguments.content);
  }
  if (is_guard(arguments, position)) {
    return of(Content::a);
  }
  switch (arguments.content) {
  case Content::copy:
    return of(Content::b);
  case Content::scale:
    return static_cast<T>(of(Content::b) * stream_scalar);
  case Content::add:
    return static_cast<T>(of(Content::b) + of(Content::c));
  case Content::triad:
    return static_cast<T>(of(Content::b) + (of(Content::c) * stream_scalar));
  case Content::nstream:
    return static_cast<T>(of(Content::a) + of(Content::b) + (of(Content::c) * stream_scalar));
  default:
    return stream_scalar;
  }
}

/// A single operation has one correct rounding. Several may be fused or reordered, and each then
/// moves the kernel's result and the reference by half an epsilon at most.
DEVICE bool matches(T actual, T expected, int operations) {
  if constexpr (is_floating<T>) {
    const T tolerance = operations > 1 ? static_cast<T>(operations * epsilon) * expected : 0;
    return actual - expected <= tolerance && expected - actual <= tolerance;
  } else {
    return actual == expected;
  }
}

/// NaN for floats, and for integers anything but the right answer.
DEVICE T poison_for(T expected) {
  if constexpr (is_floating<T>) {
    const T zero = expected * 0;
    return zero / zero;
  } else {
    return static_cast<T>(expected + 1);
  }
}

DEVICE void fill_part(const VerifierArguments& arguments) {
  T* array = static_cast<T*>(arguments.array);
  for_own_indices(arguments.size + (2 * guard), [&](u64 position) {
    const T value = expected_at(arguments, position);
    array[position] =
        arguments.poison && !is_guard(arguments, position) ? poison_for(value) : value;
  });
}

DEVICE void check_part(const VerifierArguments& arguments) {
  const T* array = static_cast<const T*>(arguments.array);
  const Content content = arguments.content;
  const int operations =
      (content == Content::triad ? 2 : 0) + (content == Content::nstream ? 3 : 0);
  u64 mismatches = 0;
  u64 first = no_position;
  for_own_indices(arguments.size + (2 * guard), [&](u64 position) {
    const T expected = expected_at(arguments, position);
    if (!matches(array[position], expected, is_guard(arguments, position) ? 0 : operations)) {
      first = mismatches++ == 0 ? position : first;
      if (position == arguments.describe) {
        *reinterpret_cast<T*>(arguments.findings->expected) = expected;
      }
    }
  });
  if (mismatches > 0) {
    atomic_add(&arguments.findings->mismatches, mismatches);
    atomic_min(&arguments.findings->first_position, first);
  }
}

DEVICE void sum_part(const VerifierArguments& arguments) {
  using Total = Select<is_floating<T>, f64, u128>;
  Total total = 0;
  for_own_indices(arguments.size, [&](u64 i) {
    const Total b = input(arguments.seed, Content::b, guard + i);
    total +=
        arguments.content == Content::dot ? b * input(arguments.seed, Content::c, guard + i) : b;
  });
  if (total == 0) {
    return;
  }
  if constexpr (is_floating<T>) {
    atomic_add(&arguments.findings->real_sum, static_cast<f64>(total));
  } else {
    for (u32 limb = 0; limb < 4; ++limb) {
      const u64 bits = static_cast<u32>(static_cast<u128>(total) >> (32 * limb));
      atomic_add(&arguments.findings->limb_sums[limb], bits);
    }
  }
}

ON_EVERY_THREAD(verifier_fill, VerifierArguments, fill_part)
ON_EVERY_THREAD(verifier_check, VerifierArguments, check_part)
ON_EVERY_THREAD(verifier_sum, VerifierArguments, sum_part)
