// Fills a mesh's fields and tables, changes them between launches, and checks them.
// Constants: REAL, NEIGHBOUR.

#include "unstructured/reference.hpp"

using Neighbour = NEIGHBOUR;

DEVICE u64 cell_count(const MeshPart& part) {
  return static_cast<u64>(part.shape.count * part.shape.levels);
}

/// The part must be a field, and not a table.
DEVICE u64 place_of(const MeshCheck& check, const MeshPart& part, i64 element, i64 k) {
  const i64 block = check.problem.nproma;
  return static_cast<u64>(part.nesting.start + (element % block * part.shape.position_stride) +
                          (element / block * part.shape.block_stride) +
                          (k * part.shape.level_stride));
}

/// Turns a visitor of an element and a level into one of a cell's number.
template <class Visit>
DEVICE auto by_cell(const MeshPart& part, Visit visit) {
  return [count = part.shape.count, visit](u64 cell) {
    visit(static_cast<i64>(cell) % count, static_cast<i64>(cell) / count);
  };
}

DEVICE Neighbour& entry_of(const MeshPart& table, i64 element, i64 which) {
  return static_cast<Neighbour*>(table.shape.first)[(element * table.shape.position_stride) +
                                                    (which * table.shape.level_stride)];
}

DEVICE Neighbour right_entry(const MeshCheck& check, i64 element, i64 which) {
  const Lattice lattice(check.problem);
  return static_cast<Neighbour>(check.part.is_on_edges
                                    ? lattice.vertex_of(element, static_cast<int>(which))
                                    : lattice.edge_of(element, static_cast<int>(which)));
}

DEVICE void write_input(const MeshCheck& check, i64 element, i64 k) {
  value_at(check.part.memory, place_of(check, check.part, element, k)) =
      static_cast<Real>(Reference(check.problem).expected(check.part.number, element, k));
}

/// Fills an input or a table. Around a table lie zeros, which lead a kernel that runs past its end
/// to a write that is found, and not to a crash.
DEVICE void fill_cells(const MeshCheck& check) {
  const MeshPart& part = check.part;
  if (part.number < mesh_fields) {
    for_own_indices(cell_count(part),
                    by_cell(part, [&](i64 element, i64 k) { write_input(check, element, k); }));
    return;
  }
  for_own_indices(part.memory.places,
                  [&](u64 place) { static_cast<Neighbour*>(part.memory.memory)[place] = 0; });
#pragma omp barrier
  for_own_indices(cell_count(part), by_cell(part, [&](i64 element, i64 which) {
                    entry_of(part, element, which) = right_entry(check, element, which);
                  }));
}

DEVICE void forget_vertex(const MeshCheck& check, i64 vertex, i64 k) {
  // The sign and the volume have one level, which serves all of the output's.
  const bool serves_all = check.part.shape.levels == 1;
  for (const MeshPart& output : check.outputs) {
    const i64 end = serves_all ? output.shape.levels : k + 1;
    for (i64 level = k; output.memory.accepted != nullptr && level < end; ++level) {
      accepted_at(output.memory, place_of(check, output, vertex, level)) = unknown;
    }
  }
}

DEVICE void change_cells(const MeshCheck& check) {
  const Lattice lattice(check.problem);
  const auto forget_edge = [&](i64 edge, i64 k) {
    for (int end = 0; edge >= 0 && end < vertices_of_edge; ++end) {
      forget_vertex(check, lattice.vertex_of(edge, end), k);
    }
  };
  const auto change = by_cell(check.part, [&](i64 element, i64 k) {
    write_input(check, element, k);
    if (check.part.is_on_edges) {
      forget_edge(element, k);
      return;
    }
    forget_vertex(check, element, k);
    for (int which = 0; which < edges_of_vertex; ++which) {
      forget_edge(lattice.edge_of(element, which), k);
    }
  });
  for_own_places(check.cells, cell_count(check.part), change);
  for_own_places(check.problem.changed[check.part.number], cell_count(check.part), change);
}

DEVICE void spoil_cells(const MeshCheck& check) {
  for_own_places(check.cells, cell_count(check.part), by_cell(check.part, [&](i64 element, i64 k) {
                   Real& result =
                       value_at(check.part.memory, place_of(check, check.part, element, k));
                   result = plausible_for(result);
                 }));
}

DEVICE void judge(const MeshCheck& check, u64 place, i64 element, i64 k, Tally<f64>& tally) {
  const MeshPart& part = check.part;
  const bool is_computed =
      part.number >= first_mesh_result && check.problem.stencil != MeshStencil::copy;
  const f64 expected = Reference(check.problem).expected(part.number, element, k);
  const f64 actual = value_at(part.memory, place);
  // Each rounding costs at most half a unit of the terms' size, which is the result's unless a
  // changed cell is negative.
  const auto is_near = [&](f64 size) {
    return magnitude(actual - expected) <= (is_computed ? 16 * epsilon : 0) * magnitude(size);
  };
  if (!is_near(expected) &&
      !is_near(Reference(check.problem, true).expected(part.number, element, k))) {
    tally.add(static_cast<u64>((k * part.shape.count) + element), expected, actual);
  } else if (part.memory.accepted != nullptr) {
    accept(part.memory, place);
  }
}

DEVICE void compare_field(const MeshCheck& check) {
  const MeshPart& part = check.part;
  const i64 block = check.problem.nproma;
  Tally<f64> tally;
  const auto compare = [&](u64 place) {
    const Indices at = indices_of(part.nesting, place);
    const i64 element = (at.second * block) + at.first;
    if (static_cast<i64>(place) >= part.nesting.start && at.rest == 0 && at.first < block &&
        element < part.shape.count && at.third < part.shape.levels) {
      judge(check, place, element, at.third, tally);
    } else {
      check_unwritten(part.memory, place, tally);
    }
  };
  if (check.cells.count > 0) {
    for_own_places(check.cells, cell_count(part), by_cell(part, [&](i64 element, i64 k) {
                     judge(check, place_of(check, part, element, k), element, k, tally);
                   }));
  } else if (part.memory.accepted != nullptr) {
    for_own_unaccepted(part.memory, compare);
  } else {
    for_own_indices(part.memory.places, compare);
  }
  tally.report(check.findings);
}

DEVICE void compare_table(const MeshCheck& check) {
  const MeshPart& part = check.part;
  Tally<f64> tally;
  for_own_indices(cell_count(part), by_cell(part, [&](i64 element, i64 which) {
                    const Neighbour expected = right_entry(check, element, which);
                    if (const Neighbour actual = entry_of(part, element, which);
                        actual != expected) {
                      tally.add(static_cast<u64>((which * part.shape.count) + element),
                                static_cast<f64>(expected), static_cast<f64>(actual));
                    }
                  }));
  const auto* memory = static_cast<const Neighbour*>(part.memory.memory);
  const Neighbour* last = &entry_of(part, part.shape.count - 1, part.shape.levels - 1);
  for_own_indices(part.memory.places, [&](u64 place) {
    if ((memory + place < &entry_of(part, 0, 0) || memory + place > last) && memory[place] != 0) {
      tally.add_stray(place, 0, static_cast<f64>(memory[place]));
    }
  });
  tally.report(check.findings);
}

ON_EVERY_THREAD(verifier_fill_cells, MeshCheck, fill_cells)
ON_EVERY_THREAD(verifier_change_cells, MeshCheck, change_cells)
ON_EVERY_THREAD(verifier_spoil_cells, MeshCheck, spoil_cells)
ON_EVERY_THREAD(verifier_compare_field, MeshCheck, compare_field)
ON_EVERY_THREAD(verifier_compare_table, MeshCheck, compare_table)
