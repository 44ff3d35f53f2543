#pragma once

// The device code that the verifiers of structured and unstructured stencils share. Constant: REAL.

#include "common/float_field_arguments.hpp"
#include "common/verification.hpp"

using Real = REAL;
using Bits = Select<sizeof(Real) == 4, u32, u64>;

constexpr f64 epsilon = sizeof(Real) == 4 ? 0x1p-23 : 0x1p-52;

constexpr Bits exponent_bits =
    static_cast<Bits>(sizeof(Real) == 4 ? 0xFFULL << 23U : 0x7FFULL << 52U);
/// Among the accepted values, these two NaNs mark a place that needs the reference, and one that
/// may hold anything.
constexpr Bits unknown = exponent_bits | 1U;
constexpr Bits ignored = exponent_bits | 2U;

DEVICE Real first_content(const Content& content, u64 place) {
  const u32 bits = random_bits(content.seed, place);
  if (content.scale == 0) {
    return bit_cast<Real>(~Bits{bits >> 16U});
  }
  return static_cast<Real>(static_cast<i32>(bits >> 8U)) *
         static_cast<Real>(content.scale * 0x1p-24) *
         // This fills a double's lower digits, which a float cannot represent.
         static_cast<Real>(1 - (0x1p-24 / 3));
}

DEVICE Real& value_at(const FieldMemory& field, u64 place) {
  return static_cast<Real*>(field.memory)[place];
}

DEVICE Bits& accepted_at(const FieldMemory& field, u64 place) {
  return static_cast<Bits*>(field.accepted)[place];
}

DEVICE bool has_first_content(const FieldMemory& field, u64 place) {
  return bit_cast<Bits>(value_at(field, place)) ==
         bit_cast<Bits>(first_content(field.content, place));
}

/// Returns a value that is close to the right value, and yet far outside any tolerance.
DEVICE Real plausible_for(Real right) {
  return right + static_cast<Real>(0x1p-6);
}

/// The indices of a place along three axes, and how far it lies past the element that they name.
struct Indices {
  i64 first;
  i64 second;
  i64 third;
  i64 rest;
};

/// A place before the start gives an index or a rest that is negative.
DEVICE Indices indices_of(const Nesting& nesting, u64 place) {
  const i64 offset = static_cast<i64>(place) - nesting.start;
  const i64 slow = offset / nesting.strides[0];
  const i64 middle = offset % nesting.strides[0] / nesting.strides[1];
  const i64 within = offset % nesting.strides[0] % nesting.strides[1];
  const i64 fast = nesting.strides[2] == 1 ? within : within / nesting.strides[2];
  const auto by_rank = [&](u32 rank) {
    const i64 faster = rank == 1 ? middle : fast;
    return rank == 0 ? slow : faster;
  };
  return {by_rank(nesting.ranks[0]), by_rank(nesting.ranks[1]), by_rank(nesting.ranks[2]),
          within - (fast * nesting.strides[2])};
}

/// Calls `visit` with those places of the calling thread's part that hold no accepted value.
template <class Visit>
DEVICE void for_own_unaccepted(const FieldMemory field, Visit visit) {
  for_own_suspects(
      field.places,
      [=](u64 place) {
        const Bits accepted = accepted_at(field, place);
        const bool differs = bit_cast<Bits>(value_at(field, place)) != accepted;
        return (static_cast<u32>(differs) & static_cast<u32>(accepted != ignored)) != 0 ||
               accepted == unknown;
      },
      visit);
}

DEVICE void accept(const FieldMemory& field, u64 place) {
  accepted_at(field, place) = bit_cast<Bits>(value_at(field, place));
}

/// Checks a place that no kernel may write.
DEVICE void check_unwritten(const FieldMemory& field, u64 place, Tally<f64>& tally) {
  if (!has_first_content(field, place)) {
    tally.add_stray(place, first_content(field.content, place), value_at(field, place));
  } else if (field.accepted != nullptr) {
    accept(field, place);
  }
}

DEVICE void fill_field(const FieldFillArguments arguments) {
  const FieldMemory field = arguments.field;
  const u64 period = arguments.period > 0 ? arguments.period : arguments.end;
  for (u64 begin = arguments.begin; begin < arguments.end; begin += period) {
    for_own_indices(arguments.end - begin < period ? arguments.end - begin : period, [=](u64 i) {
      value_at(field, begin + i) = first_content(field.content, begin + i);
    });
  }
  for_own_indices(arguments.forgets ? field.places : 0,
                  [=](u64 place) { accepted_at(field, place) = unknown; });
}

/// The field's first content is NaN, so the accepted values that are numbers are its results.
DEVICE void spoil_field(const FieldSpoilArguments arguments) {
  const FieldMemory field = arguments.field;
  const auto spoil = [=](auto value_for) {
    for_own_indices(field.places, [=](u64 place) {
      const Bits accepted = accepted_at(field, place);
      if ((accepted & exponent_bits) != exponent_bits) {
        value_at(field, place) = value_for(place, bit_cast<Real>(accepted));
      }
    });
  };
  if (arguments.is_plausible) {
    spoil([](u64 /*place*/, Real right) { return plausible_for(right); });
  } else {
    spoil([=](u64 place, Real /*right*/) { return first_content({field.content.seed, 0}, place); });
  }
}

ON_EVERY_THREAD(verifier_fill, FieldFillArguments, fill_field)
ON_EVERY_THREAD(verifier_spoil, FieldSpoilArguments, spoil_field)
