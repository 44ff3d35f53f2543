#pragma once

#include "benchmarks/unstructured/mesh.hpp"

namespace gbench::unstructured {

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
