#pragma once

// An nx by ny lattice of vertices, its fields, and where they lie in memory.

#include "gbench/benchmark.hpp"
#include "unstructured/verifier_arguments.hpp"

namespace gbench::unstructured {

namespace option {
extern const Flag skip_values;
extern const Option<Tuple> layout;
extern const Integer nproma;
extern const Option<Tuple> table_layout;
extern const Text table_type;
} // namespace option

/// The size of the guard zone on either side of each field and table.
inline constexpr std::int64_t guard_bytes = 256;

struct Mesh {
  /// Throws InvalidPoint.
  Mesh(MeshStencil which, const Point& point);

  struct Part {
    std::string name;
    /// The part's number in the verifier.
    int number;
    bool is_on_edges;
    MeshField shape;
    std::int64_t cell_bytes;
    /// The number of cells, with the padding.
    std::int64_t extent;
    /// Only a field has a nesting. Its start is still to be set.
    Nesting nesting{};

    [[nodiscard]] bool is_table() const { return number >= mesh_fields; }
    [[nodiscard]] bool is_input() const { return number < first_mesh_result; }
    [[nodiscard]] bool is_output() const { return number >= first_mesh_output && !is_table(); }
    /// Whether this is one of the two edge fields, which nabla writes and then reads.
    [[nodiscard]] bool is_intermediate() const { return !is_input() && number < first_mesh_output; }
    /// The size includes the guard zones, and the room to align and displace.
    [[nodiscard]] std::int64_t allocated_bytes(const Point& point) const;
  };

  MeshStencil stencil;
  std::vector<Part> parts;

  /// Counts each field once, without the tables.
  [[nodiscard]] std::uint64_t credited_bytes() const;
  [[nodiscard]] std::uint64_t memory_bytes(const Point& point) const;
  /// Returns the size of the outputs' accepted values.
  [[nodiscard]] std::uint64_t verifier_bytes(const Point& point) const;
};

Program program_of(const std::string& file, const Point& point);

} // namespace gbench::unstructured
