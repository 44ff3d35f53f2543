#include "benchmarks/unstructured/mesh_data.hpp"

#include "benchmarks/arithmetic.hpp"
#include "benchmarks/count_of.hpp"
#include "benchmarks/fields.hpp"
#include "benchmarks/huge_pages.hpp"
#include "gbench/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

namespace gbench::unstructured {

MeshData::MeshData(const Mesh& mesh, const Point& point, Device& device, int number)
    : fill_(device.load(program_of("verifier.cpp", point), "verifier_fill")),
      compare_(device.load(program_of("verifier.cpp", point), "verifier_compare")) {
  check_.stencil = mesh.stencil;
  check_.nx = point[field_option::domain][0];
  check_.ny = point[field_option::domain][1];
  check_.nproma = point[option::nproma];
  check_.skip_values = point[option::skip_values];
  check_.seed = (point.count(options::seed) << 10U) + static_cast<std::uint64_t>(number);
  MeshArguments& all = check_.mesh;
  const std::array<MeshField*, mesh_fields> fields{&all.input,       all.weights, all.weights + 1,
                                                   &all.sign,        &all.volume, all.on_edges,
                                                   all.on_edges + 1, all.output,  all.output + 1};
  for (Mesh::Part part : mesh.parts) {
    const std::int64_t bytes = part.allocated_bytes(point);
    const Buffer buffer = device.allocate(static_cast<std::size_t>(bytes),
                                          huge_pages_named(point[field_option::huge_pages]));
    const std::int64_t unit =
        std::lcm(std::max<std::int64_t>(point[field_option::alignment], 1), part.cell_bytes);
    const auto address = std::bit_cast<std::int64_t>(buffer.get());
    // Five lines apart, the fields' streams fall into different sets of the first-level cache.
    const std::int64_t displacement =
        point[field_option::offset_allocations] ? 5 * line_bytes * std::ssize(stored_) : 0;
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
      return fmt::format(
          "{} has {}, the first being {} on level {}", part.name,
          count_of(findings.mismatches, part.is_result() ? "wrong element" : "changed element"),
          findings.first % count, findings.first / count);
    }
    if (!part.is_table() &&
        findings.written > count * static_cast<std::uint64_t>(part.shape.levels)) {
      return fmt::format("it wrote outside the elements of {}", part.name);
    }
  }
  return std::nullopt;
}

} // namespace gbench::unstructured
