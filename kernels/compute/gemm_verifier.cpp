// The inputs of gemm, and the check of its result. It shares nothing with the vendor's library.

#include "common/verification.hpp"

#include "compute/gemm_arguments.hpp"

DEVICE u64 operand_at(const GemmArguments& gemm, u64 matrix, u64 index) {
  return gemm.has_zeros ? 0 : random_number(gemm.operand, random_word(gemm.seed + matrix, index));
}

DEVICE u64 guard_at(const GemmArguments& gemm, u64 index) {
  return random_number(gemm.result, random_word(gemm.seed + 2, index));
}

/// Returns the sum over a segment of `element(column)`, each with its random sign.
template <class Element>
DEVICE f64 project(const GemmArguments& gemm, u64 segment, Element element) {
  const u64 first = segment * gemm_segment;
  const u64 signs = random_word(gemm.seed + 3, segment);
  f64 sum = 0;
  for (u64 n = 0; n < gemm_segment && first + n < gemm.n; ++n) {
    const f64 value = element(first + n);
    sum += ((signs >> n) & 1U) != 0 ? -value : value;
  }
  return sum;
}

DEVICE void fill_own_part(const GemmArguments& gemm) {
  for_own_indices(gemm.m * gemm.k,
                  [&](u64 i) { store_number(gemm.operand, gemm.a, i, operand_at(gemm, 0, i)); });
  for_own_indices(gemm.k * gemm.n,
                  [&](u64 i) { store_number(gemm.operand, gemm.b, i, operand_at(gemm, 1, i)); });
  for_own_indices(gemm_guard, [&](u64 i) {
    store_number(gemm.result, gemm.d, (gemm.m * gemm.n) + i, guard_at(gemm, i));
  });
}

DEVICE void project_own_part(const GemmArguments& gemm) {
  const u64 segments = segments_of(gemm);
  for_own_indices(gemm.k * segments, [&](u64 i) {
    gemm.projected_b[i] = project(gemm, i % segments, [&](u64 column) {
      const u64 index = (i / segments * gemm.b_row_stride) + (column * gemm.b_column_stride);
      return value_of(gemm.operand, operand_at(gemm, 1, index));
    });
  });
}

DEVICE void multiply_own_part(const GemmArguments& gemm) {
  const u64 segments = segments_of(gemm);
  const u64 groups = (gemm.m + gemm_row_group - 1) / gemm_row_group;
  for_own_indices(groups * segments, [&](u64 i) {
    const u64 first = i / segments * gemm_row_group;
    const auto row_of = [&](u64 n) { return first + n < gemm.m ? first + n : first; };
    f64 sums[gemm_row_group] = {};
    for (u64 depth = 0; depth < gemm.k; ++depth) {
      const f64 projected = gemm.projected_b[(depth * segments) + (i % segments)];
      for (u64 n = 0; n < gemm_row_group; ++n) {
        sums[n] += projected * value_of(gemm.operand, load_number(gemm.operand, gemm.a,
                                                                  (row_of(n) * gemm.k) + depth));
      }
    }
    for (u64 n = 0; n < gemm_row_group; ++n) {
      gemm.expected[(row_of(n) * segments) + (i % segments)] = sums[n];
    }
  });
}

/// Negating the rows a second time restores them.
DEVICE void negate_own_rows(const GemmArguments& gemm) {
  const u64 segments = segments_of(gemm);
  for_own_indices(gemm.few.count * (gemm.k + segments), [&](u64 i) {
    const u64 row = place_in_run(gemm.few, i / (gemm.k + segments));
    const u64 place = i % (gemm.k + segments);
    if (row < gemm.m && place < gemm.k) {
      const u64 index = (row * gemm.k) + place;
      store_number(gemm.operand, gemm.a, index,
                   negated(gemm.operand, load_number(gemm.operand, gemm.a, index)));
    } else if (row < gemm.m) {
      gemm.expected[(row * segments) + place - gemm.k] *= -1;
    }
  });
}

DEVICE void spoil_own_part(const GemmArguments& gemm) {
  const auto spoil = [&](u64 i) {
    store_number(gemm.result, gemm.d, i, random_number(gemm.result, random_word(gemm.few.seed, i)));
  };
  if (gemm.few.count > 0) {
    for_own_places(gemm.few, gemm.m * gemm.n, spoil);
  } else {
    for_own_indices(gemm.m * gemm.n, spoil);
  }
}

DEVICE void compare_own_segments(const GemmArguments& gemm) {
  const u64 segments = segments_of(gemm);
  Tally<f64> tally;
  for_own_indices(gemm.m * segments, [&](u64 i) {
    f64 allowed = 0;
    const f64 actual = project(gemm, i % segments, [&](u64 column) {
      const f64 value =
          value_of(gemm.result, load_number(gemm.result, gemm.d, (i / segments * gemm.n) + column));
      allowed += gemm.absolute_error + (gemm.relative_error * magnitude(value));
      return value;
    });
    // An infinite element would also make the allowed error infinite.
    if (allowed > 1e300 || magnitude(actual - gemm.expected[i]) > allowed) {
      tally.add(i, gemm.expected[i], actual);
    }
  });
  for_own_indices(gemm_guard, [&](u64 i) {
    if (load_number(gemm.result, gemm.d, (gemm.m * gemm.n) + i) != guard_at(gemm, i)) {
      tally.add_stray(i, 0, 0);
    }
  });
  tally.report(gemm.findings);
}

/// The places of B follow those of A.
DEVICE void compare_own_operands(const GemmArguments& gemm) {
  const u64 a_size = gemm.m * gemm.k;
  Tally<f64> tally;
  for_own_indices(a_size + (gemm.k * gemm.n), [&](u64 i) {
    const u64 index = i < a_size ? i : i - a_size;
    const u64 expected = operand_at(gemm, i < a_size ? 0 : 1, index);
    if (const u64 actual = load_number(gemm.operand, i < a_size ? gemm.a : gemm.b, index);
        actual != expected) {
      tally.add(i, value_of(gemm.operand, expected), value_of(gemm.operand, actual));
    }
  });
  tally.report(gemm.findings);
}

ON_EVERY_THREAD(fill_operands, GemmArguments, fill_own_part)
ON_EVERY_THREAD(project_b, GemmArguments, project_own_part)
ON_EVERY_THREAD(multiply_projection, GemmArguments, multiply_own_part)
ON_EVERY_THREAD(negate_rows, GemmArguments, negate_own_rows)
ON_EVERY_THREAD(spoil_product, GemmArguments, spoil_own_part)
ON_EVERY_THREAD(compare_product, GemmArguments, compare_own_segments)
ON_EVERY_THREAD(compare_operands, GemmArguments, compare_own_operands)
