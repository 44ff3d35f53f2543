#pragma once

// The host's side of kernels/common/float_field.hpp.

#include "benchmarks/data_type.hpp"
#include "benchmarks/verification.hpp"
#include "common/float_field_arguments.hpp"

namespace gbench {

/// The scale of a Content that is all NaN.
inline constexpr double not_numbers = 0;

/// The memory of one field, which starts with its first content.
class FloatField {
public:
  struct Description {
    const DataType& type;
    std::uint64_t places;
    Content content;
    HugePages pages;
    /// A page lies on the NUMA node of the thread that touches it first. Each thread touches its
    /// share of each stretch of this many places, or with 0 of the whole field.
    std::uint64_t touch_period = 0;
  };

  /// `verifier` includes float_field.hpp.
  FloatField(Device& device, const Program& verifier, const Description& description);

  [[nodiscard]] const FieldMemory& memory() const { return memory_; }
  [[nodiscard]] std::byte* start() const { return buffer_.get(); }
  /// Returns the launch shape for a kernel that visits every place.
  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// Call this before a result is compared. The first call allocates the copy of accepted values,
  /// so that this copy does not change where the timed fields lie in memory.
  void start_accepting();
  /// Gives those places their first content again.
  void refill(std::int64_t begin, std::int64_t end) const;
  /// Spoils all results that have been accepted.
  void spoil(const Preparation& preparation) const;

private:
  Device* device_;
  std::uint64_t bytes_;
  Kernel fill_;
  Kernel spoil_;
  Shape shape_;
  Buffer buffer_;
  Buffer accepted_;
  FieldMemory memory_;
};

/// Returns "expected X, got Y", with the digits that the type has.
std::string describe_values(const Findings& findings, const DataType& type);
/// Returns "it wrote Y" for a stray write, with the same digits.
std::string describe_written(const Findings& findings, const DataType& type);

} // namespace gbench
