// Sets up and checks the working sets of `memory`, on a CPU or a GPU.

#include "common/verification.hpp"

#include "memory/arguments.hpp"
#include "memory/verifier_arguments.hpp"

DEVICE u64* link_in(const CycleArguments& arguments, u64 line) {
  return reinterpret_cast<u64*>(arguments.first_line + (line * arguments.line_bytes));
}

/// Calls `visit(link, next)` for the calling thread's lines. It takes them in the order of their
/// addresses, since the cycle's order would miss every cache and the TLB.
template <class Visit>
DEVICE void for_own_links(const CycleArguments& arguments, Visit visit) {
  const Cycle cycle = arguments.cycle;
  const u64 pairs = cycle.lines / 2;
  const auto line_after = [&](u64 position) {
    return line_at(cycle, position + 1 < cycle.lines ? position + 1 : 0);
  };
  const auto visit_link = [&](u64 line, u64 next) {
    visit(link_in(arguments, line), reinterpret_cast<u64>(link_in(arguments, next)));
  };
  for_own_indices(cycle.lines - pairs, [&](u64 pair) {
    const u64 position = position_of(cycle, 2 * pair);
    const u64 next = line_after(position);
    visit_link(2 * pair, next);
    if (pair < pairs) {
      // The lines of a pair lead to those of another, except where half a lap ends.
      const u64 other = (2 * pair) + 1;
      const bool ends_half = position + 1 == pairs || position + 1 == 2 * pairs;
      visit_link(other, ends_half ? line_after(position_of(cycle, other)) : next ^ 1U);
    }
  });
}

DEVICE void link_own_part(const CycleArguments& arguments) {
  for_own_links(arguments, [](u64* line, u64 next) { *line = next; });
}

DEVICE void compare_own_links(const CycleArguments& arguments) {
  Tally<u64> tally;
  for_own_links(arguments, [&](const u64* line, u64 next) {
    if (*line != next) {
      tally.add(reinterpret_cast<const u8*>(line) - arguments.first_line, next, *line);
    }
  });
  tally.report(arguments.findings);
}

/// Leaves the caches as a walk would, in a fraction of its time, since no load waits for another.
DEVICE void touch_own_part(const CycleArguments& arguments) {
  // The addresses of a run are computed first, so that their cache misses overlap.
  constexpr u64 run = 16;
  for_own_indices((arguments.count + run - 1) / run, [&](u64 index) {
    const volatile u64* links[run];
    u64 position = (arguments.position + (index * run)) % arguments.cycle.lines;
    for (const volatile u64*& link : links) {
      link = link_in(arguments, line_at(arguments.cycle, position));
      position = position + 1 < arguments.cycle.lines ? position + 1 : 0;
    }
    for (u64 n = 0; n < run && (index * run) + n < arguments.count; ++n) {
      [[maybe_unused]] const u64 next = *links[n];
    }
  });
}

/// Computes the sums from the pattern alone, without reading the working set.
DEVICE void sum_own_pieces(const PartSumArguments& arguments) {
  constexpr u64 granule_words = granule_bytes / 4;
  for_own_indices(u64{arguments.parts} * arguments.pieces, [&](u64 index) {
    const u64 part = index / arguments.pieces;
    const u64 first = part_start(arguments.granules, arguments.parts, part);
    const u64 granules = part_start(arguments.granules, arguments.parts, part + 1) - first;
    const auto start_of = [&](u64 piece) {
      return (first + part_start(granules, arguments.pieces, piece)) * granule_words;
    };
    const Pattern pattern = arguments.pattern;
    const u64 end = start_of((index % arguments.pieces) + 1);
    u32 sum = 0;
    for (u64 word = start_of(index % arguments.pieces); word < end; ++word) {
      sum += pattern_word(pattern, word);
    }
    if (sum != 0) {
      atomic_add(&arguments.sums[part], sum);
    }
  });
}

ON_EVERY_THREAD(link_cycle, CycleArguments, link_own_part)
ON_EVERY_THREAD(compare_cycle, CycleArguments, compare_own_links)
ON_EVERY_THREAD(touch_cycle, CycleArguments, touch_own_part)
ON_EVERY_THREAD(sum_parts, PartSumArguments, sum_own_pieces)
