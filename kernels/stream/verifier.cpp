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
  MEMBER Inputs(u64 seed, u64 position) : bits_(random_bits(seed, position)) {}

  // One hash serves all three: each odd factor sends its bits to the top in another way.
  [[nodiscard]] MEMBER T a() const { return element(bits_); }
  [[nodiscard]] MEMBER T b() const { return element(bits_ * 0x915F77F5U); }
  [[nodiscard]] MEMBER T c() const { return element(bits_ * 0x2C9277B5U); }

private:
  /// Floats fill [1, 2), so sums neither cancel nor leave the normal range. Integers are odd and
  /// positive, so no term of a reduction is zero.
  DEVICE T element(u32 word) {
    using Bits = Select<(sizeof(T) <= 4), u32, u64>;
    auto bits = static_cast<Bits>(word);
    if constexpr (sizeof(Bits) == 8) {
      bits = (static_cast<u64>(word) << 32U) | (word << 16U) | (word >> 16U);
    }
    if constexpr (is_floating<T>) {
      constexpr u32 dropped = sizeof(T) == 4 ? 9 : 12;
      return bit_cast<T>(bit_cast<Bits>(T{1}) | (bits >> dropped));
    } else if constexpr (sizeof(T) <= sizeof(u64)) {
      return static_cast<T>((bits >> (8 * (sizeof(Bits) - sizeof(T)) + 1)) | 1U);
    } else {
      const u64 low = static_cast<u64>(bits) * bits;
      return static_cast<T>((static_cast<u128>(bits >> 1U) << 64U) | low | 1U);
    }
  }

  u32 bits_;
};

/// A formula, and how far a correct result may lie from it.
class Reference {
public:
  MEMBER Reference(u64 seed, Formula formula)
      : seed_(seed), a_(formula.a), b_(formula.b), c_(formula.c), constant_(formula.constant) {
    // A single operation has one correct rounding. Several may be fused or reordered, and each
    // then moves the kernel's result and the reference by half an epsilon at most.
    const auto multiply_and_add = [](u8 factor) { return factor > 1 ? 2 : factor; };
    const int operations =
        multiply_and_add(formula.a) + multiply_and_add(formula.b) + multiply_and_add(formula.c) - 1;
    tolerance_ = static_cast<T>(operations > 1 ? operations * epsilon : 0);
  }

  [[nodiscard]] MEMBER T at(u64 position) const {
    const Inputs in(seed_, position);
    return constant_ + (a_ * in.a()) + (b_ * in.b()) + (c_ * in.c());
  }

  [[nodiscard]] MEMBER bool accepts(T actual, u64 position) const {
    const T expected = at(position);
    if constexpr (is_floating<T>) {
      // Squaring needs no branch for the sign. NaN fails the comparison.
      const T error = actual - expected;
      const T limit = tolerance_ * expected;
      return error * error <= limit * limit;
    } else {
      return actual == expected;
    }
  }

private:
  u64 seed_;
  T a_;
  T b_;
  T c_;
  T constant_;
  T tolerance_ = 0;
};

/// Calls `visit` with the first position, the size and the reference of the array and its guards.
template <class Visit>
DEVICE void for_each_zone(const VerifierArguments& arguments, Visit visit) {
  for (int zone = 0; zone < 3; ++zone) {
    const u64 guard_start = zone == 1 ? 0 : guard + arguments.size;
    const bool inside = zone == 0;
    visit(inside ? guard : guard_start, inside ? arguments.size : guard,
          Reference(arguments.seed, inside ? arguments.inside : arguments.outside), inside);
  }
}

DEVICE void fill_part(const VerifierArguments arguments) {
  T* array = static_cast<T*>(arguments.array);
  for_each_zone(arguments, [&](u64 first, u64 size, const Reference reference, bool inside) {
    // Poison is NaN for floats, and for integers one more than the right answer.
    const bool poison = arguments.poison && inside;
    if (poison && is_floating<T>) {
      const auto not_a_number = static_cast<T>(bit_cast<Select<is_floating<T>, f64, u64>>(~0ULL));
      for_own_indices(size, [&](u64 i) { array[first + i] = not_a_number; });
    } else {
      const T spoiler = poison ? 1 : 0;
      for_own_indices(size, [&](u64 i) { array[first + i] = reference.at(first + i) + spoiler; });
    }
  });
}

DEVICE void check_part(const VerifierArguments arguments) {
  const T* array = static_cast<const T*>(arguments.array);
  StreamFindings& findings = *arguments.findings;
  for_each_zone(arguments, [&](u64 first, u64 size, const Reference reference, bool /*inside*/) {
    // Only counting keeps the pass that every point pays for free of branches.
    u64 mismatches = 0;
    for_own_indices(
        size, [&](u64 i) { mismatches += reference.accepts(array[first + i], first + i) ? 0 : 1; });
    if (mismatches == 0) {
      return;
    }
    u64 earliest = no_position;
    for_own_indices(size, [&](u64 i) {
      if (earliest == no_position && !reference.accepts(array[first + i], first + i)) {
        earliest = first + i;
      }
    });
    atomic_add(&findings.mismatches, mismatches);
    atomic_min(&findings.first_position, earliest);
    if (earliest == arguments.describe) {
      *reinterpret_cast<T*>(&findings.expected) = reference.at(earliest);
    }
  });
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
