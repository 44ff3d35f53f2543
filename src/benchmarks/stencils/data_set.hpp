#pragma once

#include "benchmarks/stencils/storage.hpp"
#include "stencils/verifier_arguments.hpp"

namespace gbench::stencils {

Program verifier_program(const Problem& problem);

/// What a strategy needs, or does, beyond its stencil.
struct Liberties {
  /// It sweeps from the first interior point to the last, and so writes part of the output's halo.
  bool writes_flat_range = false;
  /// Advection: two more fields for each component, and one for the running solution.
  bool coefficient_fields = false;
  bool solution_field = false;
  /// It assigns the whole array.
  bool writes_halo = false;
};

/// One copy of a point's fields, filled and checked on their device.
class DataSet {
public:
  DataSet(const Problem& problem, const Point& point, Liberties liberties, Device& device,
          int number);

  /// With the verifier's own.
  static std::uint64_t memory_bytes(const Problem& problem, const Point& point,
                                    Liberties liberties);

  /// Without a strategy's tile, scratch and first block.
  [[nodiscard]] const StencilArguments& arguments() const { return arguments_; }

  /// Outputs become NaN again, and fields that are updated in place get their first values.
  void restore_results() const;
  /// After one launch. Leaves the results as restore_results does, if they were right.
  [[nodiscard]] Mismatch check() const;
  /// With the right output in place, spoils one point, which `launch` must restore.
  [[nodiscard]] Mismatch check_rewritten(const std::function<void()>& launch) const;

private:
  enum class Use : std::uint8_t { input, result, temporary };

  struct Named {
    std::string name;
    Use use;
    Buffer buffer;
    Field field;
  };

  void* add_field(const std::string& name, Use use, double scale);
  void add_advection_fields();
  [[nodiscard]] const Field& field(const std::string& name) const;
  void fill(const Field& field, std::int64_t begin, std::int64_t end) const;
  [[nodiscard]] Findings gather(const std::function<void(Findings*)>& launch) const;
  [[nodiscard]] Mismatch check_unchanged(const Named& named) const;
  [[nodiscard]] Mismatch check_result(const Named& named, std::uint32_t axes,
                                      const Names& inputs) const;

  Device& device_;
  Problem problem_;
  Storage storage_;
  Liberties liberties_;
  HugePages pages_;
  std::uint64_t seed_;
  Kernel fill_;
  Kernel unchanged_;
  Kernel compare_;
  Buffer findings_;
  std::vector<Named> fields_;
  StencilArguments arguments_{};
};

} // namespace gbench::stencils
