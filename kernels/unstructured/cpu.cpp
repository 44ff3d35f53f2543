// Stencils on a mesh, through its neighbour tables.
// Constants: REAL, NEIGHBOUR, STENCIL, NPROMA, SKIP_VALUES, LEVELS (of a tile), VECTOR_SIZE,
// STREAMING_STORES, and DENSE: what lies side by side, of the values of Dense.

#include "unstructured/copy.hpp"

using Neighbour = NEIGHBOUR;

constexpr MeshStencil stencil = MeshStencil::STENCIL;

DEVICE Neighbour neighbour(const NeighbourTable& table, i64 element, int which) {
  return static_cast<const Neighbour*>(
      table.first)[(element * table.element_stride) + (which * table.neighbour_stride)];
}

template <class Prepare>
DEVICE void climb_in_columns(i64 first, i64 end, i64 bottom, i64 top, Prepare prepare) {
  for (i64 element = first; element < end; ++element) {
    const auto compute = prepare(element);
#pragma omp simd simdlen(VECTOR_SIZE)
    for (i64 k = bottom; k < top; ++k) {
      compute(k);
    }
  }
}

/// Where only a block's positions lie together, they climb together, so that each cache line is
/// used whole while it is at hand.
template <class Prepare>
DEVICE void climb_in_rows(i64 first, i64 end, i64 bottom, i64 top, Prepare prepare) {
  constexpr i64 width = NPROMA < 32 ? NPROMA : 32;
  using Compute = decltype(prepare(first));
  // A lambda has no default constructor, and this is no more than its bytes.
  union Lane {
    Compute compute;
    MEMBER Lane() {} // NOLINT(modernize-use-equals-default)
  } lanes[width];
  for (; first < end; first += width) {
    const i64 count = end - first < width ? end - first : width;
    for (i64 lane = 0; lane < count; ++lane) {
      const Compute compute = prepare(first + lane);
      __builtin_memcpy(static_cast<void*>(&lanes[lane].compute), &compute, sizeof compute);
    }
    for (i64 k = bottom; k < top; ++k) {
#pragma omp simd simdlen(VECTOR_SIZE)
      for (i64 lane = 0; lane < count; ++lane) {
        lanes[lane].compute(k);
      }
    }
  }
}

/// `prepare(element)` looks its neighbours up, and returns what computes one of its levels. A tile
/// of several levels so reads the tables once for all of them.
template <class Prepare>
DEVICE void sweep(const MeshField& shape, Prepare prepare) {
  const i64 count = shape.count;
  const i64 levels = shape.levels;
#pragma omp for collapse(2) schedule(static)
  for (i64 bottom = 0; bottom < levels; bottom += LEVELS) {
    for (i64 first = 0; first < count; first += tile_elements) {
      const i64 end = first + tile_elements < count ? first + tile_elements : count;
      const i64 top = bottom + LEVELS < levels ? bottom + LEVELS : levels;
      if constexpr (LEVELS == 1) {
#pragma omp simd simdlen(VECTOR_SIZE)
        for (i64 element = first; element < end; ++element) {
          prepare(element)(bottom);
        }
      } else if constexpr (dense == Dense::positions) {
        climb_in_rows(first, end, bottom, top, prepare);
      } else {
        climb_in_columns(first, end, bottom, top, prepare);
      }
    }
  }
}

/// A vertex's edges in a field. A missing one stands in for edge 0 with no weight, to spare a
/// branch.
struct Star {
  i64 offsets[edges_of_vertex]{};
  Real weights[edges_of_vertex]{};

  template <class Weight>
  MEMBER Star(const NeighbourTable& table, i64 vertex, const Field& field, Weight weight) {
#pragma GCC unroll 6
    for (int which = 0; which < edges_of_vertex; ++which) {
      const Neighbour entry = neighbour(table, vertex, which);
      const bool missing = SKIP_VALUES && entry == -1;
      const i64 edge = missing ? 0 : entry;
      offsets[which] = field.offset(edge);
      weights[which] = missing ? 0 : weight(edge);
    }
  }

  [[nodiscard]] MEMBER Real sum(const Real* level) const {
    const auto term = [&](int which) { return weights[which] * level[offsets[which]]; };
    return (term(0) + term(1) + term(2)) + (term(3) + term(4) + term(5));
  }
};

/// All edge fields have the same strides, and so have all vertex fields.
DEVICE void nabla(const MeshArguments& mesh) {
  const Field vertices(mesh.input);
  const Field edges(mesh.on_edges[0]);
  const Real* input = vertices.first();
  const Real* weight_x = Field(mesh.weights[0]).first();
  const Real* weight_y = Field(mesh.weights[1]).first();
  const Real* sign = Field(mesh.sign).first();
  const Real* volume = Field(mesh.volume).first();
  Real* flux_x = edges.first();
  Real* flux_y = Field(mesh.on_edges[1]).first();
  Real* output_x = Field(mesh.output[0]).first();
  Real* output_y = Field(mesh.output[1]).first();
  sweep(mesh.on_edges[0], [&](i64 edge) {
    const Real* from = input + vertices.offset(neighbour(mesh.edge_vertices, edge, 0));
    const Real* to = input + vertices.offset(neighbour(mesh.edge_vertices, edge, 1));
    return [=, own = edges.offset(edge)](i64 k) {
      const Real mean = Real{0.5} * (from[vertices.level(k)] + to[vertices.level(k)]);
      const i64 place = own + edges.level(k);
      flux_x[place] = mean * weight_x[place];
      flux_y[place] = mean * weight_y[place];
    };
  });
  sweep(mesh.output[0], [&](i64 vertex) {
    const Star star(mesh.vertex_edges, vertex, edges,
                    [&, inverse = 1 / volume[vertex]](i64 edge) { return sign[edge] * inverse; });
    return [=, own = vertices.offset(vertex)](i64 k) {
      store(output_x + own + vertices.level(k), star.sum(flux_x + edges.level(k)));
      store(output_y + own + vertices.level(k), star.sum(flux_y + edges.level(k)));
    };
  });
}

KERNEL void mesh_kernel(const MeshArguments* arguments) {
#pragma omp parallel
  {
    // No store can change this copy, so its strides stay in registers.
    const MeshArguments mesh = *arguments;
    const Field input(mesh.input);
    const Field output(mesh.output[0]);
    if constexpr (stencil == MeshStencil::nabla) {
      nabla(mesh);
    } else if constexpr (stencil == MeshStencil::edge_sum) {
      sweep(mesh.output[0], [&](i64 vertex) {
        const Star star(mesh.vertex_edges, vertex, input, [](i64) { return Real{1}; });
        return [=, to = output.column(vertex)](i64 k) {
          store(to + output.level(k), star.sum(input.first() + input.level(k)));
        };
      });
    } else {
      copy(mesh.output[0], input, output);
    }
    finish_streaming();
  }
}
