#include "benchmarks/unstructured/mesh.hpp"

#include "benchmarks/arithmetic.hpp"
#include "benchmarks/huge_pages.hpp"
#include "benchmarks/stencils/storage.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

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

namespace shared = stencils::option;

constexpr std::int64_t guard_bytes = 256;
constexpr std::int64_t line_bytes = 64;
constexpr std::int64_t page_bytes = 4096;

std::int64_t bytes_of(const std::string& type) {
  return static_cast<std::int64_t>(data_type(type).bytes);
}

/// Strides for axes of those extents and ranks. The last number is the cells in all.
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

/// Guard zones, and the room to align and displace.
std::int64_t margin_bytes(const Point& point) {
  return (2 * guard_bytes) + page_bytes + (2 * point[shared::alignment]);
}

void check_sizes(const Point& point, double edges) {
  if (!std::ranges::is_permutation(point[option::layout], Tuple{0, 1, 2})) {
    point.refuse(option::layout, "it takes each of 0, 1 and 2 once");
  }
  if (!std::ranges::is_permutation(point[option::table_layout], Tuple{0, 1})) {
    point.refuse(option::table_layout, "it takes each of 0 and 1 once");
  }
  const std::int64_t alignment = point[shared::alignment];
  if (alignment % bytes_of(point[shared::dtype]) != 0) {
    point.refuse(shared::alignment, "it must be a multiple of an element's bytes");
  }
  if (edges < 1) {
    point.refuse(shared::domain, "a single vertex has no edge; pass --no-skip-values");
  }
  const auto padded = (edges + static_cast<double>(point[option::nproma])) *
                      static_cast<double>(point[shared::domain][2]);
  if (padded * static_cast<double>(std::max<std::int64_t>(alignment, 1)) > 0x1p52) {
    point.refuse(shared::domain, "no memory holds such fields; choose a smaller size");
  }
}

} // namespace

Mesh::Mesh(MeshStencil which, const Point& point) : stencil(which) {
  const auto [nx, ny, levels] = stencils::triple_of(point[shared::domain]);
  const std::int64_t open = point[option::skip_values] ? 1 : 0;
  const std::int64_t vertices = nx * ny;
  const std::int64_t edges = ((nx - open) * ny) + (nx * (ny - open)) + ((nx - open) * (ny - open));
  check_sizes(point, static_cast<double>(edges));
  const std::int64_t block = point[option::nproma];
  const std::int64_t real_bytes = bytes_of(point[shared::dtype]);
  const std::int64_t entry_bytes = bytes_of(point[option::table_type]);
  const auto aligned = [&](std::int64_t bytes) {
    return std::max<std::int64_t>(point[shared::alignment] / bytes, 1);
  };
  const auto field = [&, nz = levels](const std::string& name, int number, std::int64_t count) {
    const Tuple strides =
        strides_of({block, ceil_div(count, block), nz}, point[option::layout], aligned(real_bytes));
    parts.push_back({name,
                     number,
                     {nullptr, count, nz, strides[0], strides[1], strides[2]},
                     real_bytes,
                     strides[3]});
  };
  const auto single_level = [&](const std::string& name, int number, std::int64_t count) {
    parts.push_back({name, number, {nullptr, count, 1, 1, block, 0}, real_bytes, count});
  };
  const auto table = [&](const std::string& name, int number, std::int64_t count,
                         std::int64_t neighbours) {
    if (std::log2(static_cast<double>(std::max(edges, vertices))) >
        static_cast<double>((8 * entry_bytes) - 1)) {
      point.refuse(option::table_type, fmt::format("it cannot number {} edges", edges));
    }
    const Tuple strides =
        strides_of({count, neighbours}, point[option::table_layout], aligned(entry_bytes));
    parts.push_back({name,
                     number,
                     {nullptr, count, neighbours, strides[0], 0, strides[1]},
                     entry_bytes,
                     strides[2]});
  };

  field("the input", 0, stencil == MeshStencil::edge_sum ? edges : vertices);
  if (stencil != MeshStencil::copy) {
    table("the vertices' table", mesh_fields, vertices, edges_of_vertex);
  }
  if (stencil == MeshStencil::nabla) {
    table("the edges' table", mesh_fields + 1, edges, vertices_of_edge);
    field("the first weight", 1, edges);
    field("the second weight", 2, edges);
    single_level("the sign", 3, edges);
    single_level("the volume", 4, vertices);
    field("the first edge field", first_mesh_result, edges);
    field("the second edge field", first_mesh_result + 1, edges);
    field("the second output", first_mesh_result + 3, vertices);
  }
  field("the output", first_mesh_result + 2, vertices);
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
    bytes += (part.extent * part.cell_bytes) + margin_bytes(point);
  }
  return static_cast<std::uint64_t>(bytes);
}

Program program_of(const std::string& file, const Point& point) {
  return {.file = "unstructured/" + file,
          .constants = {{"REAL", data_type(point[shared::dtype]).kernel_type()},
                        {"NEIGHBOUR", fmt::format("i{}", 8 * bytes_of(point[option::table_type]))}},
          .trusted = file == "verifier.cpp"};
}

MeshData::MeshData(const Mesh& mesh, const Point& point, Device& device, int number)
    : fill_(device.load(program_of("verifier.cpp", point), "verifier_fill")),
      compare_(device.load(program_of("verifier.cpp", point), "verifier_compare")) {
  check_.stencil = mesh.stencil;
  check_.nx = point[shared::domain][0];
  check_.ny = point[shared::domain][1];
  check_.nproma = point[option::nproma];
  check_.skip_values = point[option::skip_values];
  check_.seed = (point.count(options::seed) << 10U) + static_cast<std::uint64_t>(number);
  MeshArguments& all = check_.mesh;
  const std::array<MeshField*, mesh_fields> fields{&all.input,       all.weights, all.weights + 1,
                                                   &all.sign,        &all.volume, all.on_edges,
                                                   all.on_edges + 1, all.output,  all.output + 1};
  for (Mesh::Part part : mesh.parts) {
    const std::int64_t bytes = (part.extent * part.cell_bytes) + margin_bytes(point);
    const Buffer buffer = device.allocate(static_cast<std::size_t>(bytes),
                                          huge_pages_named(point[shared::huge_pages]));
    const std::int64_t unit =
        std::lcm(std::max<std::int64_t>(point[shared::alignment], 1), part.cell_bytes);
    const auto address = std::bit_cast<std::int64_t>(buffer.get());
    // Five lines apart, the fields' streams fall into different sets of the first-level cache.
    const std::int64_t displacement =
        point[shared::offset_allocations] ? 5 * line_bytes * std::ssize(stored_) : 0;
    part.shape.first =
        buffer.get() + (round_up(address + guard_bytes + displacement, unit) - address);
    if (part.is_table()) {
      (part.number == mesh_fields ? all.vertex_edges : all.edge_vertices) = {
          part.shape.first, part.shape.position_stride, part.shape.level_stride};
    } else {
      *fields.at(static_cast<std::size_t>(part.number)) = part.shape;
    }
    stored_.push_back({part, buffer, bytes / part.cell_bytes});
  }
  for (const Stored& stored : stored_) {
    fill_({}, check_of(stored));
  }
}

MeshCheck MeshData::check_of(const Stored& stored) const {
  MeshCheck check = check_;
  check.field = stored.part.number;
  check.allocation = stored.buffer.get();
  check.allocated = stored.cells;
  return check;
}

void MeshData::poison_results() const {
  for (const Stored& stored : stored_) {
    if (stored.part.is_result()) {
      fill_({}, check_of(stored));
    }
  }
}

void MeshData::spoil_one() const {
  const Mesh::Part& output = stored_.back().part;
  const MeshField& shape = output.shape;
  const std::int64_t element = shape.count * 5 / 8;
  const std::int64_t offset = (element % check_.nproma * shape.position_stride) +
                              (element / check_.nproma * shape.block_stride) +
                              (shape.levels / 2 * shape.level_stride);
  std::memset(static_cast<std::byte*>(shape.first) + (offset * output.cell_bytes), 0x7F,
              static_cast<std::size_t>(output.cell_bytes));
}

Mismatch MeshData::check() const {
  for (const Stored& stored : stored_) {
    const Mesh::Part& part = stored.part;
    MeshFindings findings{0, ~0ULL, 0};
    MeshCheck check = check_of(stored);
    check.findings = &findings;
    compare_({}, check);
    const auto count = static_cast<std::uint64_t>(part.shape.count);
    if (findings.mismatches > 0) {
      return fmt::format("{} has {} {} element{}, the first being {} on level {}", part.name,
                         findings.mismatches, part.is_result() ? "wrong" : "changed",
                         findings.mismatches == 1 ? "" : "s", findings.first % count,
                         findings.first / count);
    }
    if (!part.is_table() &&
        findings.written > count * static_cast<std::uint64_t>(part.shape.levels)) {
      return fmt::format("it wrote outside the elements of {}", part.name);
    }
  }
  return std::nullopt;
}

} // namespace gbench::unstructured
