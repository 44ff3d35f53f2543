#pragma once

// The host passes these arguments to the mesh's verifier. This file is shared with the host.

#include "common/float_field_arguments.hpp"
#include "unstructured/arguments.hpp"

/// Fields are numbered by their order in MeshArguments, and the two tables follow them.
constexpr int first_mesh_result = 5;
constexpr int first_mesh_output = 7;
constexpr int mesh_fields = 9;

/// These members decide the right values. The cells of a field or a table are numbered as the
/// level, or the neighbour, times the count of elements, plus the element.
struct MeshProblem {
  MeshStencil stencil;
  i64 nx;
  i64 ny;
  i64 nproma;
  bool skip_values;
  u64 seed;
  /// The cells of each input that do not have their original values.
  FewPlaces changed[first_mesh_result];
};

/// A field or a table.
struct MeshPart {
  int number;
  bool is_on_edges;
  MeshField shape;
  /// Of a table, only the address and the number of places are set.
  FieldMemory memory;
  /// The nesting of position, block and level.
  Nesting nesting;
};

struct MeshCheck {
  MeshProblem problem;
  MeshPart part;
  /// The cells to write, to spoil or to compare, where a kernel takes only a few.
  FewPlaces cells;
  /// Their accepted values are forgotten around each cell that is written.
  MeshPart outputs[2];
  Findings* findings;
};
