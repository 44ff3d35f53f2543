// Spoils a result before a launch, and compares it with the right one afterwards.

#include "own/elements.hpp"

DEVICE Bits spoiled(const ResultArguments& arguments, Bits right, u64 i) {
  const RightValues& all = arguments.right;
  const u32 noise = random_bits(arguments.seed, i);
  if (right == unwritten(all.unwritten_seed, i)) {
    return right;
  }
  if constexpr (is_float) {
    const f64 value = value_of(right);
    // The shift goes towards zero, so that it cannot overflow.
    const f64 scale = all.largest > 0 ? all.largest : 1;
    const f64 shift = (all.allowed + (scale / 4)) * (1 + (static_cast<i32>(noise >> 1U) * 0x1p-33));
    const Bits wrong =
        arguments.spoils_with_nan ? nan_bits : bits_of(value > 0 ? value - shift : value + shift);
    return is_finite(value) ? wrong : bits_of(scale);
  } else {
    return static_cast<Bits>(right + static_cast<u64>(all.allowed) + 1 + (noise & 31U));
  }
}

DEVICE void spoil_result(const ResultArguments& original) {
  const ResultArguments arguments = original;
  const auto spoil_one = [=](u64 i) {
    static_cast<Bits*>(arguments.values)[i] =
        spoiled(arguments, static_cast<const Bits*>(arguments.right.values)[i], i);
  };
  if (arguments.few.count > 0) {
    for_own_places(arguments.few, arguments.size, spoil_one);
  } else {
    for_own_indices(arguments.size, spoil_one);
  }
}

/// Whether a value that is not within the usual error is acceptable anyway.
DEVICE bool is_excused(const RightValues& all, Bits right, Bits actual, u64 i) {
  const f64 value = value_of(right);
  if (is_finite(value)) {
    return error_of(right, actual) <= all.allowed_near_pole * value * value;
  }
  const bool both_are_nan = value != value && value_of(actual) != value_of(actual);
  return right == actual ||
         (right != unwritten(all.unwritten_seed, i) && (all.only_finite || both_are_nan));
}

DEVICE void compare_with_right(const ResultArguments& arguments) {
  const RightValues all = arguments.right;
  const Bits* const right = static_cast<const Bits*>(all.values);
  const Bits* const actual = static_cast<const Bits*>(arguments.values);
  Tally<Bits> tally;
  f64 worst = 0;
  for_own_suspects(
      arguments.size, [=](u64 i) { return !(error_of(right[i], actual[i]) <= all.allowed); },
      [&](u64 i) {
        if (!is_excused(all, right[i], actual[i], i)) {
          tally.add(i, right[i], actual[i]);
          const f64 error = error_of(right[i], actual[i]);
          worst = error <= worst ? worst : error;
          worst = is_finite(worst) ? worst : largest_finite;
        }
      });
  tally.report(arguments.findings);
  if (worst > 0) {
    atomic_min(arguments.worst_error, ~bit_cast<u64>(worst));
  }
}

ON_EVERY_THREAD(spoil, ResultArguments, spoil_result)
ON_EVERY_THREAD(compare_result, ResultArguments, compare_with_right)
