#pragma once

// The host passes these arguments to the mesh's kernels, and includes this file too.

#include "common/types.hpp"

/// Element n lies at position n % nproma of block n / nproma. Strides are in elements.
struct MeshField {
  void* first;
  i64 count;
  i64 levels;
  i64 position_stride;
  i64 block_stride;
  i64 level_stride;
};

struct NeighbourTable {
  void* first;
  i64 element_stride;
  i64 neighbour_stride;
};

constexpr int edges_of_vertex = 6;
constexpr int vertices_of_edge = 2;

/// Copy and edge-sum have an input and one output. The rest is nabla's.
struct MeshArguments {
  MeshField input;
  MeshField weights[2];
  MeshField sign;
  MeshField volume;
  MeshField on_edges[2];
  MeshField output[2];
  NeighbourTable vertex_edges;
  NeighbourTable edge_vertices;
};

enum class MeshStencil : u8 { copy, edge_sum, nabla };

/// What lies side by side in memory: all elements of a level, those of a block, or an element's
/// levels.
enum class Dense : u8 { elements, positions, levels, nothing };
