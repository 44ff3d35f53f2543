// Fills fields and checks them against the stencils' definitions, in double and point by point.
// It shares no code with the kernels. Constant: REAL.

#include "common/portable.hpp"
#include "stencils/verifier_arguments.hpp"

using Real = REAL;
using Bits = Select<sizeof(Real) == 4, u32, u64>;

constexpr f64 epsilon = sizeof(Real) == 4 ? 0x1p-23 : 0x1p-52;

DEVICE Real first_content(const Content& content, u64 place) {
  const u32 bits = random_bits(content.seed, place);
  if (content.scale == 0) {
    return bit_cast<Real>(~Bits{bits >> 16U});
  }
  return static_cast<Real>(static_cast<i32>(bits >> 8U)) *
         static_cast<Real>(content.scale * 0x1p-24) *
         // Fills a double's lower digits, which a float cannot follow.
         static_cast<Real>(1 - (0x1p-24 / 3));
}

/// One thread's findings.
class Tally {
public:
  MEMBER void add(u64 place) {
    ++mismatches_;
    first_ = place < first_ ? place : first_;
  }

  MEMBER void report(Findings* findings) const {
    if (mismatches_ != 0) {
      atomic_add(&findings->mismatches, mismatches_);
      atomic_min(&findings->first, first_);
    }
  }

private:
  u64 mismatches_ = 0;
  u64 first_ = no_place;
};

DEVICE void fill(const SweepArguments& arguments) {
  const Field field = arguments.field;
  const u64 begin = arguments.begin;
  for_own_indices(arguments.end - begin, [=](u64 i) {
    static_cast<Real*>(field.memory)[begin + i] = first_content(field.content, begin + i);
  });
}

DEVICE void check_unchanged(const SweepArguments& arguments) {
  const Field field = arguments.field;
  const auto differs = [=](u64 place) {
    return bit_cast<Bits>(static_cast<const Real*>(field.memory)[place]) !=
           bit_cast<Bits>(first_content(field.content, place));
  };
  // Counting alone is vectorised.
  u32 any = 0;
  for_own_indices(arguments.end, [&](u64 place) { any |= differs(place) ? 1U : 0U; });
  Tally tally;
  for_own_indices(any != 0 ? arguments.end : 0, [&](u64 place) {
    if (differs(place)) {
      tally.add(place);
    }
  });
  tally.report(arguments.findings);
}

class Checker {
public:
  MEMBER explicit Checker(const CompareArguments& arguments) : arguments_(arguments) {}

  MEMBER void check_point(u64 place) {
    const u64 row = place / arguments_.size[0];
    const auto i = static_cast<i64>(place - (row * arguments_.size[0]));
    const auto k = static_cast<i64>(row / arguments_.size[1]);
    const auto j = static_cast<i64>(row - (k * arguments_.size[1]));
    // Each bound is a few times the roundings of the largest partial sums.
    switch (arguments_.stencil) {
    case Stencil::diffusion:
      judge(i, j, k, diffusion(i, j, k), 128);
      break;
    case Stencil::laplacian:
      judge(i, j, k, laplacian(i, j, k, arguments_.axes), 16);
      break;
    case Stencil::symmetric_average:
      judge(i, j, k, (along(i, j, k, arguments_.axes, -1) + along(i, j, k, arguments_.axes, 1)) / 2,
            1);
      break;
    case Stencil::onesided_average:
      judge(i, j, k, (value(0, i, j, k) + along(i, j, k, arguments_.axes, 1)) / 2, 1);
      break;
    default:
      judge(i, j, k, value(0, i, j, k), 0);
    }
  }

  MEMBER void check_column(u64 number) {
    constexpr f64 r = 0.15;
    const auto i = static_cast<i64>((arguments_.first_column + number) % arguments_.size[0]);
    const auto j = static_cast<i64>((arguments_.first_column + number) / arguments_.size[0]);
    const i64 top = arguments_.size[2] - 1;
    const auto w = [&](i64 k) {
      return (value(0, i, j, k) + along(i, j, k, arguments_.axes, 1)) / 8;
    };
    const auto kept = [&](i64 k, i64 which) -> f64& {
      return arguments_.scratch[(((2 * k) + which) * arguments_.columns) + number];
    };
    for (i64 k = 0; k <= top; ++k) {
      const f64 a = k > 0 ? -w(k) : 0;
      const f64 c = k < top ? w(k + 1) : 0;
      const f64 stage = value(1, i, j, k);
      f64 diagonal = r - a - c;
      f64 right = (r * value(2, i, j, k)) + value(3, i, j, k) +
                  first_content(arguments_.result.content, place_in(arguments_.result, i, j, k));
      if (k < top) {
        right -= c * (value(1, i, j, k + 1) - stage);
      }
      if (k > 0) {
        right -= (a * (value(1, i, j, k - 1) - stage)) + (a * kept(k - 1, 1));
        diagonal -= a * kept(k - 1, 0);
      }
      kept(k, 0) = c / diagonal;
      kept(k, 1) = right / diagonal;
    }
    f64 x = 0;
    for (i64 k = top; k >= 0; --k) {
      x = kept(k, 1) - (kept(k, 0) * x);
      judge(i, j, k, r * (x - value(2, i, j, k)), 32);
    }
  }

  MEMBER void report() const { tally_.report(arguments_.findings); }

private:
  [[nodiscard]] MEMBER u64 place_in(const Field& field, i64 i, i64 j, i64 k) const {
    const i64 size = arguments_.chunk;
    const i64 chunk = size == 1 ? i : ((i + (2 * size)) / size) - 2;
    return field.origin + (chunk * arguments_.stride[0]) + (i - (chunk * size)) +
           (j * arguments_.stride[1]) + (k * arguments_.stride[2]);
  }

  [[nodiscard]] MEMBER f64 value(int input, i64 i, i64 j, i64 k) const {
    const Field& field = arguments_.inputs[input];
    return static_cast<const Real*>(field.memory)[place_in(field, i, j, k)];
  }

  /// The first input, `distance` away along the axis whose bit is given.
  [[nodiscard]] MEMBER f64 along(i64 i, i64 j, i64 k, u32 bit, i64 distance) const {
    return value(0, i + (bit == 1 ? distance : 0), j + (bit == 2 ? distance : 0),
                 k + (bit == 4 ? distance : 0));
  }

  [[nodiscard]] MEMBER f64 laplacian(i64 i, i64 j, i64 k, u32 axes) const {
    f64 sum = 0;
    for (u32 bit = 1; bit <= 4; bit *= 2) {
      if ((axes & bit) != 0) {
        sum += (2 * value(0, i, j, k)) - along(i, j, k, bit, -1) - along(i, j, k, bit, 1);
      }
    }
    return sum;
  }

  [[nodiscard]] MEMBER f64 diffusion(i64 i, i64 j, i64 k) const {
    const f64 centre = value(0, i, j, k);
    const f64 own_laplacian = laplacian(i, j, k, 3);
    // The flux from a neighbour is the negative of that towards it.
    const auto flux_towards = [&](i64 other_i, i64 other_j) {
      const f64 flux = laplacian(other_i, other_j, k, 3) - own_laplacian;
      return flux * (value(0, other_i, other_j, k) - centre) > 0 ? 0 : flux;
    };
    return centre - (value(1, i, j, k) * (flux_towards(i + 1, j) + flux_towards(i - 1, j) +
                                          flux_towards(i, j + 1) + flux_towards(i, j - 1)));
  }

  MEMBER void judge(i64 i, i64 j, i64 k, f64 expected, f64 epsilons) {
    const u64 number = (((k * arguments_.size[1]) + j) * arguments_.size[0]) + i;
    const u64 place = place_in(arguments_.result, i, j, k);
    Real& actual = static_cast<Real*>(arguments_.result.memory)[place];
    if (arguments_.describe != no_place) {
      if (number == arguments_.describe) {
        arguments_.findings->expected = expected;
        arguments_.findings->actual = actual;
      }
    } else if (actual - expected <= epsilons * epsilon && expected - actual <= epsilons * epsilon) {
      actual = first_content(arguments_.result.content, place);
    } else {
      tally_.add(number);
    }
  }

  const CompareArguments& arguments_;
  Tally tally_;
};

DEVICE void compare(const CompareArguments& arguments) {
  Checker checker(arguments);
  if (arguments.stencil == Stencil::advection) {
    for_own_indices(arguments.columns, [&](u64 column) { checker.check_column(column); });
  } else {
    for_own_indices(arguments.size[0] * arguments.size[1] * arguments.size[2],
                    [&](u64 place) { checker.check_point(place); });
  }
  checker.report();
}

ON_EVERY_THREAD(verifier_fill, SweepArguments, fill)
ON_EVERY_THREAD(verifier_unchanged, SweepArguments, check_unchanged)
ON_EVERY_THREAD(verifier_compare, CompareArguments, compare)
