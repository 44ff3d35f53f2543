#pragma once

#include "benchmarks/stream/problem.hpp"
#include "benchmarks/verification.hpp"
#include "stream/arguments.hpp"

#include <array>

namespace gbench::stream {

/// Where the arrays lie.
struct Placement {
  /// b starts this many elements after an aligned address, and c twice as many.
  std::uint64_t offset = 0;
  HugePages pages = HugePages::none;
  std::uint64_t scratch_bytes = 0;
};

Program verifier_program(const Point& point);

/// A point's arrays between their guard zones, filled and checked on their device. All of the
/// point's kernels share them.
class Arrays {
public:
  Arrays(const Point& point, Device& device, const Placement& placement);

  [[nodiscard]] const DataType& type() const { return type_; }
  [[nodiscard]] const StreamInputs& inputs() const { return inputs_; }
  [[nodiscard]] StreamArguments arguments() const;

  /// Undoes what an earlier, wrong kernel may have done. Call it before a kernel's first launch.
  void restore();
  /// Fills the inputs anew, with other values throughout or with the original ones.
  void replace_inputs(bool is_replaced);
  /// Changes the few inputs, and spoils the few elements of a or the sum, that are asked for.
  void change_few(const Preparation& preparation, const Traffic& kernel);
  /// With Poison::none, a gets the right values.
  void fill_result(const Formula& content, Poison poison) const;

  [[nodiscard]] Mismatch check_result(const Formula& content, std::uint32_t epsilons);
  [[nodiscard]] Mismatch check_inputs();

private:
  struct Array {
    char name;
    Formula content;
    Buffer buffer{};
    /// The start of the front guard zone.
    std::byte* start = nullptr;
  };

  void fill(const Array& array, const Formula& content, Poison poison) const;
  void fill_inputs();
  [[nodiscard]] Mismatch check(const Array& array, const Formula& content, std::uint32_t epsilons);

  Device& device_;
  const DataType& type_;
  StreamInputs inputs_;
  Kernel fill_;
  Kernel change_;
  Kernel check_;
  Inspection inspection_;
  Array a_{'a', {.a = 1}};
  std::array<Array, 2> input_arrays_{{{'b', {.b = 1}}, {'c', {.c = 1}}}};
  Buffer sum_;
  Buffer scratch_;
  std::uint64_t scratch_bytes_;
  /// No launch has followed the last check of the inputs.
  bool is_intact_ = true;
  bool has_failed_ = false;
};

} // namespace gbench::stream
