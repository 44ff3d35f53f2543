#pragma once

// An nx by ny lattice of vertices, its fields, and where they lie in memory.

#include "gbench/benchmark.hpp"
#include "unstructured/arguments.hpp"

namespace gbench::unstructured {

namespace option {
extern const Flag skip_values;
extern const Option<Tuple> layout;
extern const Integer nproma;
extern const Option<Tuple> table_layout;
extern const Text table_type;
} // namespace option

struct Mesh {
  /// Throws InvalidPoint.
  Mesh(MeshStencil which, const Point& point);

  struct Part {
    std::string name;
    /// As MeshCheck numbers them.
    int number;
    MeshField shape;
    std::int64_t cell_bytes;
    /// Cells, with the padding.
    std::int64_t extent;

    [[nodiscard]] bool is_table() const { return number >= mesh_fields; }
    [[nodiscard]] bool is_result() const { return number >= first_mesh_result && !is_table(); }
  };

  MeshStencil stencil;
  std::vector<Part> parts;

  /// Each field once, without the tables.
  [[nodiscard]] std::uint64_t credited_bytes() const;
  [[nodiscard]] std::uint64_t memory_bytes(const Point& point) const;
};

Program program_of(const std::string& file, const Point& point);

/// One copy of a mesh's fields and tables.
class MeshData {
public:
  MeshData(const Mesh& mesh, const Point& point, Device& device, int number);

  [[nodiscard]] const MeshArguments& arguments() const { return check_.mesh; }
  void poison_results() const;
  /// Spoils one element of the output, away from where a kernel would look.
  void spoil_one() const;
  [[nodiscard]] Mismatch check() const;

private:
  struct Stored {
    Mesh::Part part;
    Buffer buffer;
    std::int64_t cells;
  };

  [[nodiscard]] MeshCheck check_of(const Stored& stored) const;

  Kernel fill_;
  Kernel compare_;
  MeshCheck check_{};
  std::vector<Stored> stored_;
};

} // namespace gbench::unstructured
