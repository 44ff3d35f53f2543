#include "benchmarks/unstructured/mesh.hpp"

#include "benchmarks/arithmetic.hpp"
#include "benchmarks/data_type.hpp"
#include "benchmarks/fields.hpp"
#include "gbench/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gbench::unstructured {

const Flag option::skip_values{
    {.name = "skip-values",
     .role = Role::problem,
     .help = "Mark the edges beyond the boundary as missing; otherwise the lattice is periodic",
     .fallback = "true"}};

const Option<Tuple> option::layout{
    {.name = "layout",
     .role = Role::problem,
     .help = "The ranks in memory of position, block and level: 2 is contiguous, 0 slowest",
     .fallback = "2 1 0",
     .maximum = 2,
     .arity = 3}};

const Integer option::nproma{{.name = "nproma",
                              .role = Role::problem,
                              .unit = "elements",
                              .help = "Vertices or edges in a block",
                              .fallback = "1",
                              .minimum = 1,
                              .maximum = 1e9}};

const Option<Tuple> option::table_layout{
    {.name = "neighbor-table-layout",
     .role = Role::problem,
     .help = "The ranks in memory of element and neighbour: 1 is contiguous",
     .fallback = "1 0",
     .maximum = 1,
     .arity = 2}};

const Text option::table_type{{.name = "neighbor-table-dtype",
                               .role = Role::problem,
                               .help = "The type of the tables' entries",
                               .fallback = "int64",
                               .choices = data_type_choices({"int16", "int32", "int64"})}};

namespace {

std::int64_t bytes_of(const std::string& type) {
  return static_cast<std::int64_t>(data_type(type).bytes);
}

/// Returns the strides for axes of those extents and ranks. The last number is the cells in all.
Tuple strides_of(const Tuple& extents, const Tuple& ranks, std::int64_t aligned_cells) {
  Tuple strides(extents.size());
  std::int64_t cells = 1;
  for (auto rank = std::ssize(ranks); rank-- > 0;) {
    const auto axis = static_cast<std::size_t>(std::ranges::find(ranks, rank) - ranks.begin());
    strides[axis] = cells;
    cells = round_up(cells * extents[axis], aligned_cells);
  }
  strides.push_back(cells);
  return strides;
}

void check_sizes(const Point& point, double edges) {
  if (!std::ranges::is_permutation(point[option::layout], Tuple{0, 1, 2})) {
    point.refuse(option::layout, "it takes each of 0, 1 and 2 once");
  }
  if (!std::ranges::is_permutation(point[option::table_layout], Tuple{0, 1})) {
    point.refuse(option::table_layout, "it takes each of 0 and 1 once");
  }
  const std::int64_t alignment = point[field_option::alignment];
  if (alignment % bytes_of(point[field_option::dtype]) != 0) {
    point.refuse(field_option::alignment, "it must be a multiple of an element's bytes");
  }
  if (edges < 1) {
    point.refuse(field_option::domain, "a single vertex has no edge; pass --no-skip-values");
  }
  const auto padded = (edges + static_cast<double>(point[option::nproma])) *
                      static_cast<double>(point[field_option::domain][2]);
  if (padded * static_cast<double>(std::max<std::int64_t>(alignment, 1)) > 0x1p52) {
    point.refuse(field_option::domain, "no memory holds such fields; choose a smaller size");
  }
}

} // namespace

std::int64_t Mesh::Part::allocated_bytes(const Point& point) const {
  return (extent * cell_bytes) + (2 * guard_bytes) + page_bytes +
         (2 * point[field_option::alignment]);
}

Mesh::Mesh(MeshStencil which, const Point& point) : stencil(which) {
  const Tuple& domain = point[field_option::domain];
  const std::int64_t nx = domain[0];
  const std::int64_t ny = domain[1];
  const std::int64_t open = point[option::skip_values] ? 1 : 0;
  const std::int64_t vertices = nx * ny;
  const std::int64_t edges = ((nx - open) * ny) + (nx * (ny - open)) + ((nx - open) * (ny - open));
  check_sizes(point, static_cast<double>(edges));
  const std::int64_t block = point[option::nproma];
  const std::int64_t real_bytes = bytes_of(point[field_option::dtype]);
  const std::int64_t entry_bytes = bytes_of(point[option::table_type]);
  const auto aligned = [&](std::int64_t bytes) {
    return std::max<std::int64_t>(point[field_option::alignment] / bytes, 1);
  };
  const auto field = [&, nz = domain[2]](const std::string& name, int number, bool is_on_edges) {
    const std::int64_t count = is_on_edges ? edges : vertices;
    const Tuple& ranks = point[option::layout];
    const Tuple strides =
        strides_of({block, ceil_div(count, block), nz}, ranks, aligned(real_bytes));
    Nesting nesting{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      nesting.ranks[axis] = static_cast<u32>(ranks[axis]);
      nesting.strides[ranks[axis]] = strides[axis];
    }
    parts.push_back({name,
                     number,
                     is_on_edges,
                     {nullptr, count, nz, strides[0], strides[1], strides[2]},
                     real_bytes,
                     strides[3],
                     nesting});
  };
  const auto single_level = [&](const std::string& name, int number, bool is_on_edges) {
    const std::int64_t count = is_on_edges ? edges : vertices;
    parts.push_back(
        {name,
         number,
         is_on_edges,
         {nullptr, count, 1, 1, block, 0},
         real_bytes,
         count,
         {.start = 0, .strides = {round_up(count, block), block, 1}, .ranks = {2, 1, 0}}});
  };
  const auto table = [&](const std::string& name, int number, bool is_on_edges) {
    const std::int64_t count = is_on_edges ? edges : vertices;
    const std::int64_t neighbours = is_on_edges ? vertices_of_edge : edges_of_vertex;
    if (std::log2(static_cast<double>(std::max(edges, vertices))) >
        static_cast<double>((8 * entry_bytes) - 1)) {
      point.refuse(option::table_type, fmt::format("it cannot number {} edges", edges));
    }
    const Tuple strides =
        strides_of({count, neighbours}, point[option::table_layout], aligned(entry_bytes));
    parts.push_back({name,
                     number,
                     is_on_edges,
                     {nullptr, count, neighbours, strides[0], 0, strides[1]},
                     entry_bytes,
                     strides[2]});
  };

  constexpr bool on_edges = true;
  constexpr bool on_vertices = false;
  field("the input", 0, stencil == MeshStencil::edge_sum);
  if (stencil != MeshStencil::copy) {
    table("the vertices' table", mesh_fields, on_vertices);
  }
  if (stencil == MeshStencil::nabla) {
    table("the edges' table", mesh_fields + 1, on_edges);
    field("the first weight", 1, on_edges);
    field("the second weight", 2, on_edges);
    single_level("the sign", 3, on_edges);
    single_level("the volume", 4, on_vertices);
    field("the first edge field", first_mesh_result, on_edges);
    field("the second edge field", first_mesh_result + 1, on_edges);
    field("the second output", first_mesh_output + 1, on_vertices);
  }
  field("the output", first_mesh_output, on_vertices);
}

std::uint64_t Mesh::credited_bytes() const {
  std::int64_t bytes = 0;
  for (const Part& part : parts) {
    bytes += part.is_table() ? 0 : part.shape.count * part.shape.levels * part.cell_bytes;
  }
  return static_cast<std::uint64_t>(bytes);
}

std::uint64_t Mesh::memory_bytes(const Point& point) const {
  std::int64_t bytes = 0;
  for (const Part& part : parts) {
    bytes += part.allocated_bytes(point);
  }
  return static_cast<std::uint64_t>(bytes);
}

std::uint64_t Mesh::verifier_bytes(const Point& point) const {
  std::int64_t bytes = 0;
  for (const Part& part : parts) {
    bytes += part.is_output() && point[options::verify] ? part.allocated_bytes(point) : 0;
  }
  return static_cast<std::uint64_t>(bytes);
}

Program program_of(const std::string& file, const Point& point) {
  return {.file = "unstructured/" + file,
          .constants = {{"REAL", data_type(point[field_option::dtype]).kernel_type()},
                        {"NEIGHBOUR", fmt::format("i{}", 8 * bytes_of(point[option::table_type]))}},
          .trusted = file == "verifier.cpp"};
}

} // namespace gbench::unstructured
