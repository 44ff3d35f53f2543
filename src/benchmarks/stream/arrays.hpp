#pragma once

#include "benchmarks/stream/problem.hpp"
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

/// A point's arrays between their guard zones, filled and checked on their device.
class Arrays {
public:
  Arrays(const Point& point, Device& device, const Placement& placement);

  [[nodiscard]] StreamArguments arguments() const;

  /// Undoes what an earlier, wrong kernel may have done to the inputs.
  void restore_inputs();
  void poison_result(const Traffic& kernel);
  Mismatch check(const Traffic& kernel);
  /// With the right result in a: spoils one element, which `launch` must restore.
  Mismatch check_rewritten(const std::function<void()>& launch);

private:
  struct Array {
    char name;
    Formula content;
    Buffer buffer{};
    /// The start of the front guard zone.
    std::byte* start = nullptr;
  };

  void run(const Kernel& kernel, const Array& array, Formula content, bool poison,
           u64 describe = no_position) const;
  StreamFindings gather(const Kernel& kernel, const Array& array, Formula content,
                        u64 describe = no_position);
  Mismatch check_array(const Array& array, Formula content);
  Mismatch check_sum(Formula content);

  Device& device_;
  const DataType& type_;
  std::uint64_t size_;
  std::uint64_t seed_;
  Kernel fill_;
  Kernel check_;
  Kernel sum_;
  Array a_{'a', {.a = 1}};
  std::array<Array, 2> inputs_{{{'b', {.b = 1}}, {'c', {.c = 1}}}};
  Buffer findings_;
  Buffer result_;
  Buffer scratch_;
  std::uint64_t scratch_bytes_;
  bool inputs_intact_ = false;
};

} // namespace gbench::stream
