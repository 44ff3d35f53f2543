// Changes a data set's fields between launches, and checks them. Constant: REAL.

#include "stencils/reference.hpp"

DEVICE u64 point_count(const Geometry& geometry) {
  return geometry.size[0] * geometry.size[1] * geometry.size[2];
}

DEVICE u64 number_of(const Geometry& geometry, const GridPoint& point) {
  return (((point.k * geometry.size[1]) + point.j) * geometry.size[0]) + point.i;
}

DEVICE GridPoint point_numbered(const Geometry& geometry, u64 number) {
  const auto row = static_cast<i64>(number / geometry.size[0]);
  return {static_cast<i64>(number % geometry.size[0]), row % geometry.size[1],
          row / geometry.size[1]};
}

DEVICE bool is_interior(const Geometry& geometry, const GridPoint& point) {
  return point.i >= 0 && point.i < geometry.size[0] && point.j >= 0 && point.j < geometry.size[1] &&
         point.k >= 0 && point.k < geometry.size[2];
}

/// The padding and the guard zones give points that are not interior.
DEVICE GridPoint point_at(const Geometry& geometry, const Field& field, u64 place) {
  const Indices at = indices_of(geometry.nesting, place - field.origin);
  const bool is_point = at.rest >= 0 && at.rest < geometry.chunk;
  return {is_point ? ((at.first - geometry.lead[0]) * geometry.chunk) + at.rest : -1,
          at.second - geometry.lead[1], at.third - geometry.lead[2]};
}

/// A quarter of the changed values are negative, which the first content never is.
DEVICE Real input_at(const Field& field, u64 place, u64 number, const FewPlaces& changed,
                     bool keeps_sign) {
  const Content& content = field.memory.content;
  if (!is_among(changed, number)) {
    return first_content(content, place);
  }
  // Scaling by a power of two is exact, so every kernel that calls this gets the same bits.
  const Real value = first_content({changed.seed, content.scale}, place);
  return !keeps_sign && random_bits(changed.seed + 1, place) % 4 == 0 ? value / -4 : value;
}

DEVICE void forget_around(const PointChangeArguments& arguments, const Field& result,
                          const GridPoint& centre) {
  constexpr i64 reach = 2;
  const i64 bottom = arguments.by_columns ? 0 : centre.k - 1;
  const i64 top = arguments.by_columns ? 0 : centre.k + 1;
  for (i64 k = bottom; k <= top; ++k) {
    for (i64 j = centre.j - reach; j <= centre.j + reach; ++j) {
      for (i64 i = centre.i - reach; i <= centre.i + reach; ++i) {
        const i64 distance = magnitude(i - centre.i) + magnitude(j - centre.j);
        const bool is_near = arguments.by_columns ? distance <= 1 && i <= centre.i && j <= centre.j
                                                  : distance <= (k == centre.k ? reach : 0);
        if (is_near && is_interior(arguments.geometry, {i, j, k})) {
          accepted_at(result.memory, place_of(arguments.geometry, result, {i, j, k})) = unknown;
        }
      }
    }
  }
}

DEVICE void change_input(const PointChangeArguments& arguments) {
  const Geometry& geometry = arguments.geometry;
  const auto write = [&](u64 number) {
    const GridPoint point = point_numbered(geometry, number);
    const u64 place = place_of(geometry, arguments.field, point);
    value_at(arguments.field.memory, place) =
        input_at(arguments.field, place, number, arguments.points, arguments.keeps_sign);
    for (const Field& result : arguments.results) {
      if (result.memory.accepted != nullptr) {
        forget_around(arguments, result, point);
      }
    }
  };
  for_own_places(arguments.points_before, point_count(geometry), write);
  for_own_places(arguments.points, point_count(geometry), write);
}

DEVICE void spoil_points(const PointChangeArguments& arguments) {
  const Geometry& geometry = arguments.geometry;
  for_own_places(arguments.points, point_count(geometry), [&](u64 number) {
    Real& result = value_at(arguments.field.memory,
                            place_of(geometry, arguments.field, point_numbered(geometry, number)));
    result = plausible_for(result);
  });
}

DEVICE void check_unchanged(const UnchangedArguments& arguments) {
  const Geometry& geometry = arguments.geometry;
  const Field field = arguments.field;
  Tally<f64> tally;
  const auto check = [&](u64 place) {
    const GridPoint point = point_at(geometry, field, place);
    const u64 number = is_interior(geometry, point) ? number_of(geometry, point) : no_place;
    const Real expected = input_at(field, place, number, arguments.changed, arguments.keeps_sign);
    if (bit_cast<Bits>(value_at(field.memory, place)) != bit_cast<Bits>(expected)) {
      tally.add_stray(place, expected, value_at(field.memory, place));
    }
  };
  const auto check_range = [&](u64 begin, u64 end) {
    for_own_suspects(
        end - begin, [=](u64 i) { return !has_first_content(field.memory, begin + i); },
        [&](u64 i) { check(begin + i); });
  };
  check_range(0, arguments.free_begin);
  check_range(arguments.free_end, field.memory.places);
  tally.report(arguments.findings);
}

/// Accepts the point's value, or adds it to the tally.
DEVICE bool judge(const CompareArguments& arguments, const GridPoint& point,
                  const Expected& expected, Tally<f64>& tally) {
  const u64 place = place_of(arguments.geometry, arguments.result, point);
  const f64 actual = value_at(arguments.result.memory, place);
  const bool is_right = magnitude(actual - expected.value) <= expected.epsilons * epsilon;
  if (is_right) {
    accept(arguments.result.memory, place);
  } else {
    tally.add(number_of(arguments.geometry, point), expected.value, actual);
  }
  return is_right;
}

/// A column whose lowest point is unknown has to be solved.
DEVICE Bits& state_of_column(const CompareArguments& arguments, i64 i, i64 j) {
  return accepted_at(arguments.result.memory,
                     place_of(arguments.geometry, arguments.result, {i, j, 0}));
}

DEVICE void compare(const CompareArguments& arguments) {
  const Field& result = arguments.result;
  Tally<f64> tally;
  for_own_unaccepted(result.memory, [&](u64 place) {
    const GridPoint point = point_at(arguments.geometry, result, place);
    if (arguments.stencil == Stencil::empty || !is_interior(arguments.geometry, point)) {
      if (place >= arguments.free_begin && place < arguments.free_end) {
        accepted_at(result.memory, place) = ignored;
      } else {
        check_unwritten(result.memory, place, tally);
      }
    } else if (arguments.stencil == Stencil::advection) {
      state_of_column(arguments, point.i, point.j) = unknown;
    } else {
      judge(arguments, point, Reference(arguments).at(point), tally);
    }
  });
  tally.report(arguments.findings);
}

/// Only advection needs this. It runs after `compare`.
DEVICE void solve_columns(const CompareArguments& arguments) {
  const Geometry& geometry = arguments.geometry;
  const auto columns = static_cast<u64>(geometry.size[0] * geometry.size[1]);
  Tally<f64> tally;
  for (u64 first = 0; first < columns; first += arguments.slots) {
    // A slot belongs to the same thread in every round, so the rounds need no barrier.
    for_own_indices(arguments.slots, [&](u64 slot) {
      const GridPoint bottom = point_numbered(geometry, first + slot);
      if (first + slot >= columns ||
          (!arguments.solves_all && state_of_column(arguments, bottom.i, bottom.j) != unknown)) {
        return;
      }
      Reference(arguments).advect(bottom.i, bottom.j, slot, [&](i64 k, const Expected& expected) {
        if (!judge(arguments, {bottom.i, bottom.j, k}, expected, tally)) {
          state_of_column(arguments, bottom.i, bottom.j) = unknown;
        }
      });
    });
  }
  tally.report(arguments.findings);
}

ON_EVERY_THREAD(verifier_change_input, PointChangeArguments, change_input)
ON_EVERY_THREAD(verifier_spoil_points, PointChangeArguments, spoil_points)
ON_EVERY_THREAD(verifier_unchanged, UnchangedArguments, check_unchanged)
ON_EVERY_THREAD(verifier_compare, CompareArguments, compare)
ON_EVERY_THREAD(verifier_solve, CompareArguments, solve_columns)
