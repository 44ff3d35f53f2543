#pragma once

// The right values of a mesh's fields and tables. They follow from the lattice and the seed, so the
// reference reads no table and no input.

#include "common/float_field.hpp"
#include "unstructured/verifier_arguments.hpp"

/// Edges along x, along y and along the rising diagonal, numbered in those three groups.
class Lattice {
public:
  MEMBER explicit Lattice(const MeshProblem& problem)
      : nx_(problem.nx), ny_(problem.ny), open_(problem.skip_values ? 1 : 0) {}

  /// Returns -1 beyond an open boundary.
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

  [[nodiscard]] MEMBER i64 vertices() const { return nx_ * ny_; }
  [[nodiscard]] MEMBER i64 edges() const { return first_of(2) + (width(2) * height(2)); }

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
  /// With `drops_signs` it gives the size of the terms that make up a result.
  MEMBER explicit Reference(const MeshProblem& problem, bool drops_signs = false)
      : problem_(problem), lattice_(problem), drops_signs_(drops_signs) {}

  [[nodiscard]] MEMBER f64 expected(int field, i64 element, i64 k) const {
    if (field < first_mesh_result) {
      return given(field, element, k);
    }
    const int component = (field - first_mesh_result) % 2;
    if (field < first_mesh_output) {
      return on_edge(component, element, k);
    }
    if (problem_.stencil == MeshStencil::copy) {
      return given(input, element, k);
    }
    const bool nabla = problem_.stencil == MeshStencil::nabla;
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

  /// The values lie in [0.5, 1.5), so that no term is too small to be missed, and no volume is near
  /// zero. A quarter of the changed cells are negative.
  [[nodiscard]] MEMBER f64 given(int field, i64 element, i64 k) const {
    const bool is_on_vertices =
        field == volume || (field == input && problem_.stencil != MeshStencil::edge_sum);
    const i64 cell = (k * (is_on_vertices ? lattice_.vertices() : edges_)) + element;
    const FewPlaces& changed = problem_.changed[field];
    const u64 original = ((problem_.seed * mesh_fields) + static_cast<u64>(field)) << 24U;
    const bool is_changed = is_among(changed, static_cast<u64>(cell));
    const u32 bits = random_bits((is_changed ? changed.seed : original) + static_cast<u64>(k),
                                 static_cast<u64>(element));
    const f64 value = static_cast<Real>(0.5 + (bits * 0x1p-32));
    return is_changed && !drops_signs_ && bits % 4 == 0 ? -value : value;
  }

  [[nodiscard]] MEMBER f64 on_edge(int component, i64 edge, i64 k) const {
    return (given(input, lattice_.vertex_of(edge, 0), k) +
            given(input, lattice_.vertex_of(edge, 1), k)) /
           2 * given(first_weight + component, edge, k);
  }

  const MeshProblem& problem_;
  Lattice lattice_;
  bool drops_signs_;
  i64 edges_ = lattice_.edges();
};
