// Generates and checks STREAM's arrays on the device that holds them. Inputs are a function of the
// index, so the reference reads no memory that a kernel could have changed. It shares no code with
// the kernels.
// Constant: ELEMENT.

#include "common/verification.hpp"
#include "stream/verifier_arguments.hpp"

using T = ELEMENT;
using Bits = Select<(sizeof(T) <= 4), u32, u64>;

constexpr u64 guard = guard_bytes / sizeof(T);
constexpr f64 epsilon = sizeof(T) == 4 ? 0x1p-23 : 0x1p-52;

/// Floats fill [1, 2), so sums neither cancel nor leave the normal range. Integers are odd and
/// positive, so no term of a reduction is zero.
DEVICE T element(u32 word) {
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

/// Floats have either sign, and integers may also be even.
DEVICE T any_element(u32 word) {
  const auto positive = static_cast<T>(element(word) - (is_floating<T> ? 0 : (word >> 9U) % 2));
  return (word >> 13U) % 2 == 0 ? positive : static_cast<T>(T{0} - positive);
}

/// The three inputs at one place.
struct Values {
  T a;
  T b;
  T c;
};

/// Leaves the changed places out, since nearly all of a pass over an array can do without them.
DEVICE Values usual_values(const StreamInputs& inputs, u64 place) {
  // One hash serves all three: each odd factor sends its bits to the top in another way.
  const u32 bits = random_bits(inputs.seed, place);
  const T b = element(bits * (inputs.is_replaced ? 0x6C8E9CF5U : 0x915F77F5U));
  const bool is_negated = sizeof(T) == 4 && is_floating<T> && inputs.is_replaced && bits % 2 == 0;
  return {element(bits), is_negated ? static_cast<T>(T{0} - b) : b, element(bits * 0x2C9277B5U)};
}

DEVICE bool is_changed(const StreamInputs& inputs, u64 place) {
  return place - guard < inputs.size && is_among(inputs.changed, place - guard);
}

DEVICE Values values_at(const StreamInputs& inputs, u64 place) {
  Values values = usual_values(inputs, place);
  if (is_changed(inputs, place)) {
    values.b = any_element(random_bits(inputs.changed.seed, place));
    values.c = any_element(random_bits(inputs.changed.seed + 1, place));
  }
  return values;
}

/// A formula, and how far a correct result may lie from it.
class Reference {
public:
  MEMBER Reference(Formula formula, u32 epsilons)
      : a_(static_cast<T>(formula.a)), b_(static_cast<T>(formula.b)), c_(static_cast<T>(formula.c)),
        constant_(static_cast<T>(formula.constant)),
        tolerance_(static_cast<T>(is_floating<T> ? epsilons * epsilon : 0)) {}

  [[nodiscard]] MEMBER T of(const Values& in) const {
    const T sum = constant_ + (a_ * in.a) + (b_ * in.b) + (c_ * in.c);
    return sum;
  }

  /// The error is relative to `scale`, which is the result if no terms cancel.
  [[nodiscard]] MEMBER bool accepts(T actual, T expected, T scale) const {
    if constexpr (is_floating<T>) {
      // Squaring needs no branch for the sign. NaN fails the comparison.
      const T error = actual - expected;
      const T limit = tolerance_ * scale;
      return error * error <= limit * limit;
    } else {
      return actual == expected;
    }
  }

private:
  T a_;
  T b_;
  T c_;
  T constant_;
  T tolerance_;
};

/// Returns a value that is close to `right`, with its sign and its parity, and yet far outside any
/// tolerance.
template <class Number>
DEVICE Number plausible_for(Number right) {
  if constexpr (is_floating<Number>) {
    return right * static_cast<Number>(1.03125);
  } else {
    return static_cast<Number>(right + 2);
  }
}

DEVICE void fill_part(const ArrayArguments arguments) {
  T* array = static_cast<T*>(arguments.array);
  const StreamInputs inputs = arguments.inputs;
  const Reference inside(arguments.inside, 0);
  if (arguments.poison == Poison::none) {
    const Reference outside(arguments.outside, 0);
    for_own_indices(2 * guard, [&](u64 i) {
      const u64 place = i < guard ? i : i + inputs.size;
      array[place] = outside.of(usual_values(inputs, place));
    });
  }
  if (is_floating<T> && arguments.poison == Poison::invalid) {
    const auto not_a_number = static_cast<T>(bit_cast<Select<is_floating<T>, f64, u64>>(~0ULL));
    for_own_indices(inputs.size, [&](u64 i) { array[guard + i] = not_a_number; });
    return;
  }
  // No integer is invalid, so it gets the other parity.
  const T offset = arguments.poison == Poison::invalid ? 1 : 0;
  const bool is_spoiled = arguments.poison == Poison::plausible;
  for_own_indices(inputs.size, [&](u64 i) {
    const T right = inside.of(usual_values(inputs, guard + i));
    array[guard + i] = is_spoiled ? plausible_for(right) : static_cast<T>(right + offset);
  });
}

DEVICE void change_part(const ChangeArguments arguments) {
  const StreamInputs inputs = arguments.inputs;
  const auto write_inputs = [&](u64 i) {
    const Values values = values_at(inputs, guard + i);
    if (arguments.b != nullptr) {
      static_cast<T*>(arguments.b)[i] = values.b;
    }
    if (arguments.c != nullptr) {
      static_cast<T*>(arguments.c)[i] = values.c;
    }
  };
  for_own_places(arguments.changed_before, inputs.size, write_inputs);
  for_own_places(inputs.changed, inputs.size, write_inputs);
  for_own_places(arguments.spoiled, inputs.size, [&](u64 i) {
    T& result = static_cast<T*>(arguments.a)[i];
    result = plausible_for(result);
  });
  for_own_indices(arguments.sum_poison == Poison::none ? 0 : 1, [&](u64) {
    using Sum = Select<is_floating<T>, f64, u32>;
    Sum& sum = *static_cast<Sum*>(arguments.sum);
    if (arguments.sum_poison == Poison::invalid) {
      *static_cast<u128*>(arguments.sum) = ~u128{0};
    } else {
      sum = plausible_for(sum);
    }
  });
  clear_own_part(arguments.scratch, arguments.scratch_bytes);
}

DEVICE void check_part(const ArrayArguments arguments) {
  const T* array = static_cast<const T*>(arguments.array);
  const StreamInputs inputs = arguments.inputs;
  const Reference inside(arguments.inside, arguments.epsilons);
  const Reference outside(arguments.outside, 0);
  Tally<T> tally;
  const auto check_zone = [&](u64 first, u64 size, const Reference reference) {
    const auto expected = [&](u64 i) { return reference.of(usual_values(inputs, first + i)); };
    for_own_suspects(
        size, [&](u64 i) { return !reference.accepts(array[first + i], expected(i), expected(i)); },
        [&](u64 i) {
          if (!is_changed(inputs, first + i)) {
            tally.add(first + i, expected(i), array[first + i]);
          }
        });
  };
  for (int zone = 0; zone < 3; ++zone) {
    const u64 guard_start = zone == 1 ? 0 : guard + inputs.size;
    check_zone(zone == 0 ? guard : guard_start, zone == 0 ? inputs.size : guard,
               zone == 0 ? inside : outside);
  }
  for_own_places(inputs.changed, inputs.size, [&](u64 i) {
    const Values in = values_at(inputs, guard + i);
    const T scale = inside.of({in.a, magnitude(in.b), magnitude(in.c)});
    if (!inside.accepts(array[guard + i], inside.of(in), scale)) {
      tally.add(guard + i, inside.of(in), array[guard + i]);
    }
  });
  tally.report(arguments.findings);
}

DEVICE void sum_part(const SumArguments arguments) {
  using Total = Select<is_floating<T>, f64, u128>;
  const StreamInputs inputs = arguments.inputs;
  const auto term = [&](const Values& in) -> Total {
    return arguments.has_c ? static_cast<Total>(in.b) * in.c : in.b;
  };
  Total total = 0;
  if (arguments.changes_only) {
    for_own_places(inputs.changed, inputs.size, [&](u64 i) {
      total += term(values_at(inputs, guard + i)) - term(usual_values(inputs, guard + i));
    });
  } else {
    for_own_indices(inputs.size, [&](u64 i) { total += term(usual_values(inputs, guard + i)); });
  }
  if (total == 0) {
    return;
  }
  if constexpr (is_floating<T>) {
    atomic_add(&arguments.sum->real, static_cast<f64>(total));
  } else {
    for (u32 limb = 0; limb < 4; ++limb) {
      const u64 bits = static_cast<u32>(static_cast<u128>(total) >> (32 * limb));
      atomic_add(&arguments.sum->limbs[limb], bits);
    }
  }
}

ON_EVERY_THREAD(verifier_fill, ArrayArguments, fill_part)
ON_EVERY_THREAD(verifier_change, ChangeArguments, change_part)
ON_EVERY_THREAD(verifier_check, ArrayArguments, check_part)
ON_EVERY_THREAD(verifier_sum, SumArguments, sum_part)
