// Generates and checks STREAM's arrays on the device that holds them. Inputs are a function of the
// index, so the reference reads no memory that a kernel could have changed. It shares no code with
// the kernels.
// Constant: ELEMENT.

#include "common/portable.hpp"
#include "stream/verifier_arguments.hpp"

using T = ELEMENT;

constexpr u64 guard = guard_bytes / sizeof(T);
constexpr f64 epsilon = sizeof(T) == 4 ? 0x1p-23 : 0x1p-52;

/// The three inputs at one position.
class Inputs {
public:
  MEMBER Inputs(u64 seed, u64 position) : bits_(random_bits(random_bits(0, seed), position)) {}

  // One hash serves all three: each odd factor sends its bits to the top in another way.
  [[nodiscard]] MEMBER T a() const { return element(bits_); }
  [[nodiscard]] MEMBER T b() const { return element(bits_ * 0xD1342543DE82EF95ULL); }
  [[nodiscard]] MEMBER T c() const { return element(bits_ * 0xAF251AF3B0F025B5ULL); }

private:
  /// Floats fill [1, 2), so sums neither cancel nor leave the normal range. Integers are odd and
  /// positive, so no term of a reduction is zero.
  DEVICE T element(u64 bits) {
    if constexpr (is_floating<T>) {
      constexpr u32 dropped = sizeof(T) == 4 ? 41 : 12;
      return 1 + (static_cast<T>(static_cast<i64>(bits >> dropped)) * static_cast<T>(epsilon));
    } else {
      const u128 wide = (static_cast<u128>(bits) << 64U) | (bits * bits);
      return static_cast<T>((wide >> (129 - 8 * sizeof(T))) | 1U);
    }
  }

  u64 bits_;
};

DEVICE bool is_guard(const VerifierArguments& arguments, u64 position) {
  return position - guard >= arguments.size;
}

DEVICE T expected_at(const VerifierArguments& arguments, u64 position) {
  const Inputs in(arguments.seed, position);
  const Formula formula = is_guard(arguments, position) ? arguments.outside : arguments.inside;
  T value = formula.constant;
  if (formula.a != 0) {
    value = static_cast<T>(value + (formula.a * in.a()));
  }
  if (formula.b != 0) {
    value = static_cast<T>(value + (formula.b * in.b()));
  }
  if (formula.c != 0) {
    value = static_cast<T>(value + (formula.c * in.c()));
  }
  return value;
}

DEVICE int count_operations(Formula formula) {
  const auto multiply_and_add = [](u8 factor) { return factor > 1 ? 2 : factor; };
  return multiply_and_add(formula.a) + multiply_and_add(formula.b) + multiply_and_add(formula.c) -
         1;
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
    return static_cast<T>(not_a_number());
  } else {
    return static_cast<T>(expected + 1);
  }
}

DEVICE void fill_part(const VerifierArguments arguments) {
  T* array = static_cast<T*>(arguments.array);
  for_own_indices(arguments.size + (2 * guard), [&](u64 position) {
    const T value = expected_at(arguments, position);
    array[position] =
        arguments.poison && !is_guard(arguments, position) ? poison_for(value) : value;
  });
}

DEVICE void check_part(const VerifierArguments arguments) {
  const T* array = static_cast<const T*>(arguments.array);
  const int operations = count_operations(arguments.inside);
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

DEVICE void sum_part(const VerifierArguments arguments) {
  using Total = Select<is_floating<T>, f64, u128>;
  Total total = 0;
  for_own_indices(arguments.size, [&](u64 i) {
    const Inputs in(arguments.seed, guard + i);
    total += arguments.inside.c != 0 ? static_cast<Total>(in.b()) * in.c() : in.b();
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
