#pragma once

#include "benchmarks/float_field.hpp"
#include "benchmarks/unstructured/mesh.hpp"

namespace gbench::unstructured {

/// One copy of a mesh's fields and tables. It is a Rotation's Set.
class MeshData {
public:
  MeshData(const Mesh& mesh, const Point& point, Device& device, int number);

  [[nodiscard]] const MeshArguments& arguments() const { return arguments_; }
  [[nodiscard]] MeshArguments displaced_arguments() const;

  void prepare(const Preparation& preparation);
  [[nodiscard]] Mismatch check_results(std::int64_t launches);
  [[nodiscard]] Mismatch check_inputs() const;

private:
  struct Stored {
    Mesh::Part part;
    /// A field has `floats`, and a table has `entries`.
    std::optional<FloatField> floats{};
    Buffer entries{};
    FieldMemory memory{};
  };

  void store(Mesh::Part part, const Point& point, Device& device);
  [[nodiscard]] static FewPlaces few_cells(const Stored& stored, std::uint64_t draw);
  /// With no cells, a comparison takes the whole part.
  [[nodiscard]] MeshCheck check_of(const Stored& stored, const FewPlaces& cells = {}) const;
  [[nodiscard]] Mismatch compare(const Stored& stored, const FewPlaces& cells = {}) const;

  const DataType& type_;
  Kernel fill_cells_;
  Kernel change_cells_;
  Kernel spoil_cells_;
  Kernel compare_field_;
  Kernel compare_table_;
  Inspection inspection_;
  MeshProblem problem_{};
  MeshArguments arguments_{};
  std::vector<Stored> stored_;
  std::uint64_t draw_ = 0;
  /// The edge fields belong to the present inputs.
  bool has_results_ = false;
};

} // namespace gbench::unstructured
