// Fills a mesh's fields and tables, and checks them against the lattice itself: the reference reads
// no table and no input. Constants: REAL, NEIGHBOUR.

#include "common/portable.hpp"
#include "unstructured/arguments.hpp"

using Real = REAL;
using Neighbour = NEIGHBOUR;

/// Edges along x, along y and along the rising diagonal, numbered in those three groups.
class Lattice {
public:
  MEMBER explicit Lattice(const MeshCheck& check)
      : nx_(check.nx), ny_(check.ny), open_(check.skip_values ? 1 : 0) {}

  /// -1 beyond an open boundary.
  [[nodiscard]] MEMBER i64 edge_of(i64 vertex, int which) const {
    const int group = which / 2;
    const i64 i = ((vertex % nx_) - ((which % 2) * step_x(group)) + nx_) % nx_;
    const i64 j = ((vertex / nx_) - ((which % 2) * step_y(group)) + ny_) % ny_;
    return i < width(group) && j < height(group) ? first_of(group) + i + (j * width(group)) : -1;
  }

  [[nodiscard]] MEMBER i64 vertex_of(i64 edge, int which) const {
    const int group = (edge >= first_of(1) ? 1 : 0) + (edge >= first_of(2) ? 1 : 0);
    const i64 place = edge - first_of(group);
    return (((place % width(group)) + (which * step_x(group))) % nx_) +
           (((place / width(group)) + (which * step_y(group))) % ny_ * nx_);
  }

private:
  DEVICE i64 step_x(int group) { return group == 1 ? 0 : 1; }
  DEVICE i64 step_y(int group) { return group == 0 ? 0 : 1; }
  [[nodiscard]] MEMBER i64 width(int group) const { return nx_ - (open_ * step_x(group)); }
  [[nodiscard]] MEMBER i64 height(int group) const { return ny_ - (open_ * step_y(group)); }
  [[nodiscard]] MEMBER i64 first_of(int group) const {
    return (group > 0 ? width(0) * height(0) : 0) + (group > 1 ? width(1) * height(1) : 0);
  }

  i64 nx_;
  i64 ny_;
  i64 open_;
};

class Reference {
public:
  MEMBER explicit Reference(const MeshCheck& check) : check_(check), lattice_(check) {}

  [[nodiscard]] MEMBER f64 expected(i64 element, i64 k) const {
    if (check_.field < first_mesh_result) {
      return given(check_.field, element, k);
    }
    const int component = (check_.field - first_mesh_result) % 2;
    if (check_.field < first_mesh_result + 2) {
      return on_edge(component, element, k);
    }
    if (check_.stencil == MeshStencil::copy) {
      return given(input, element, k);
    }
    const bool nabla = check_.stencil == MeshStencil::nabla;
    f64 sum = 0;
    for (int which = 0; which < edges_of_vertex; ++which) {
      if (const i64 edge = lattice_.edge_of(element, which); edge >= 0) {
        sum += nabla ? on_edge(component, edge, k) * given(sign, edge, 0) : given(input, edge, k);
      }
    }
    return nabla ? sum / given(volume, element, 0) : sum;
  }

private:
  enum Input : u8 { input, first_weight, second_weight, sign, volume };

  /// In [0.5, 1.5), so that no term is too small to be missed, and no volume is near zero.
  [[nodiscard]] MEMBER f64 given(int field, i64 element, i64 k) const {
    const u64 seed =
        (((check_.seed * mesh_fields) + static_cast<u64>(field)) << 24U) + static_cast<u64>(k);
    return static_cast<Real>(0.5 + (random_bits(seed, static_cast<u64>(element)) * 0x1p-32));
  }

  [[nodiscard]] MEMBER f64 on_edge(int component, i64 edge, i64 k) const {
    return (given(input, lattice_.vertex_of(edge, 0), k) +
            given(input, lattice_.vertex_of(edge, 1), k)) /
           2 * given(first_weight + component, edge, k);
  }

  const MeshCheck& check_;
  Lattice lattice_;
};

/// Calls `visit(place, cell, expected)` with this thread's part of the field or table.
template <class Visit>
DEVICE void for_own_cells(const MeshCheck& check, Visit visit) {
  if (check.field < mesh_fields) {
    const MeshArguments& mesh = check.mesh;
    const MeshField fields[mesh_fields]{mesh.input,       mesh.weights[0], mesh.weights[1],
                                        mesh.sign,        mesh.volume,     mesh.on_edges[0],
                                        mesh.on_edges[1], mesh.output[0],  mesh.output[1]};
    const MeshField field = fields[check.field];
    const Reference reference(check);
    for_own_indices(static_cast<u64>(field.count * field.levels), [&](u64 place) {
      const i64 element = static_cast<i64>(place) % field.count;
      const i64 k = static_cast<i64>(place) / field.count;
      const i64 offset = (element % check.nproma * field.position_stride) +
                         (element / check.nproma * field.block_stride) + (k * field.level_stride);
      visit(place, static_cast<Real*>(field.first)[offset], reference.expected(element, k));
    });
    return;
  }
  const bool of_vertices = check.field == mesh_fields;
  const NeighbourTable table = of_vertices ? check.mesh.vertex_edges : check.mesh.edge_vertices;
  const i64 count = of_vertices ? check.mesh.output[0].count : check.mesh.on_edges[0].count;
  const Lattice lattice(check);
  for_own_indices(
      static_cast<u64>(count * (of_vertices ? edges_of_vertex : vertices_of_edge)), [&](u64 place) {
        const i64 element = static_cast<i64>(place) % count;
        const auto which = static_cast<int>(static_cast<i64>(place) / count);
        visit(place,
              static_cast<Neighbour*>(
                  table.first)[(element * table.element_stride) + (which * table.neighbour_stride)],
              static_cast<Neighbour>(of_vertices ? lattice.edge_of(element, which)
                                                 : lattice.vertex_of(element, which)));
      });
}

/// A field is NaN but for the elements of an input.
DEVICE void fill(const MeshCheck& check) {
  for_own_indices(
      check.field < mesh_fields ? static_cast<u64>(check.allocated) : 0, [&](u64 place) {
        static_cast<Real*>(check.allocation)[place] = static_cast<Real>(__builtin_nan(""));
      });
#pragma omp barrier
  if (check.field < first_mesh_result || check.field >= mesh_fields) {
    for_own_cells(check,
                  [](u64, auto& cell, auto value) { cell = static_cast<decltype(+cell)>(value); });
  }
}

DEVICE void compare(const MeshCheck& check) {
  // All terms are positive, so each rounding costs at most half a unit of the result.
  const bool is_computed = check.field >= first_mesh_result && check.field < mesh_fields &&
                           check.stencil != MeshStencil::copy;
  const f64 epsilon = sizeof(Real) == 4 ? 0x1p-23 : 0x1p-52;
  const f64 tolerance = is_computed ? 16 * epsilon : 0;
  MeshFindings own{0, ~0ULL, 0};
  for_own_cells(check, [&](u64 place, auto cell, auto expected) {
    const auto wanted = static_cast<f64>(expected);
    const bool is_right =
        __builtin_fabs(static_cast<f64>(cell) - wanted) <= tolerance * __builtin_fabs(wanted);
    if (!is_right && own.mismatches++ == 0) {
      own.first = place;
    }
  });
  for_own_indices(
      check.field < mesh_fields ? static_cast<u64>(check.allocated) : 0, [&](u64 place) {
        own.written +=
            __builtin_isnan(static_cast<const Real*>(check.allocation)[place]) != 0 ? 0 : 1;
      });
  atomic_add(&check.findings->mismatches, own.mismatches);
  atomic_add(&check.findings->written, own.written);
  atomic_min(&check.findings->first, own.first);
}

ON_EVERY_THREAD(verifier_fill, MeshCheck, fill)
ON_EVERY_THREAD(verifier_compare, MeshCheck, compare)
