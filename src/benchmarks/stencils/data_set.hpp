#pragma once

#include "benchmarks/float_field.hpp"
#include "benchmarks/stencils/storage.hpp"

namespace gbench::stencils {

Program verifier_program(const Problem& problem);

/// What a strategy needs, or does, beyond its stencil.
struct StrategyNeeds {
  /// It sweeps from the first interior point to the last, and so writes part of the output's halo.
  bool writes_flat_range = false;
  /// Advection needs two more fields for each component, and one for the running solution.
  bool coefficient_fields = false;
  bool solution_field = false;
  /// It assigns the whole array.
  bool writes_halo = false;
};

/// The memory in which the reference solves advection's columns. All data sets share it.
class ReferenceScratch {
public:
  ReferenceScratch(const Problem& problem, Device& device);

  static std::uint64_t bytes(const Problem& problem, DeviceKind kind);

  [[nodiscard]] std::uint64_t slots() const { return slots_; }
  /// The first call allocates it.
  [[nodiscard]] double* memory();

private:
  Device& device_;
  std::uint64_t slots_;
  std::uint64_t bytes_;
  Buffer memory_;
};

/// One copy of a point's fields, filled and checked on their device. It is a Rotation's Set.
class DataSet {
public:
  DataSet(const Problem& problem, const Point& point, StrategyNeeds needs, Device& device,
          std::shared_ptr<ReferenceScratch> scratch, int number,
          std::optional<std::size_t> divided_axis);

  static std::uint64_t field_bytes(const Problem& problem, const Point& point, StrategyNeeds needs);
  /// Returns the size of the results' accepted values.
  static std::uint64_t verifier_bytes(const Problem& problem, const Point& point);

  /// The arguments lack a strategy's tile, scratch and first block.
  [[nodiscard]] const StencilArguments& arguments() const { return arguments_; }
  [[nodiscard]] StencilArguments displaced_arguments() const;

  /// Gives the results that are updated in place their first values.
  void restart() const;
  void prepare(const Preparation& preparation);
  [[nodiscard]] Mismatch check_results(std::int64_t launches);
  [[nodiscard]] Mismatch check_inputs() const;

private:
  enum class Use : std::uint8_t { input, result, temporary };

  struct Named {
    std::string name;
    Use use;
    FloatField floats;
    std::int64_t origin;
    /// The points of an input that do not hold their first content.
    FewPlaces changed{};

    [[nodiscard]] Field field() const { return {floats.memory(), origin}; }
  };

  void* add_field(const std::string& name, Use use, double scale);
  void add_advection_fields();
  void refill(const Named& named) const;
  void spoil(const Named& named, const Preparation& preparation) const;
  void change_input(Named& named, const Preparation& preparation);
  /// Returns the places that the strategy may fill with anything, except for a result's interior
  /// points.
  [[nodiscard]] std::pair<u64, u64> free_places(const Named& named) const;
  [[nodiscard]] CompareArguments comparison_of(const Named& named) const;
  [[nodiscard]] std::string describe(const Named& named, const Findings& findings) const;

  Device& device_;
  Problem problem_;
  Storage storage_;
  StrategyNeeds needs_;
  HugePages pages_;
  std::int64_t touch_period_;
  std::uint64_t seed_;
  Kernel change_input_;
  Kernel spoil_points_;
  Kernel unchanged_;
  Kernel compare_;
  Kernel solve_;
  Inspection inspection_;
  std::shared_ptr<ReferenceScratch> scratch_;
  std::vector<Named> fields_;
  StencilArguments arguments_{};
  /// The number of launches that advection's accepted values are right for.
  std::int64_t accepted_launches_ = 1;
};

} // namespace gbench::stencils
