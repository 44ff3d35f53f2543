#pragma once

// This file defines where the points of a field lie in memory.

#include "benchmarks/stencils/problem.hpp"
#include "stencils/verifier_arguments.hpp"

namespace gbench::stencils {

namespace option {
extern const Integer storage_block_size;
} // namespace option

/// Chooses the alignment, the pages and the offsets. Throws InvalidPoint.
void choose_storage(Point& point, const Problem& problem, const DeviceInfo& device);

/// Describes the layout of a field. All sizes and offsets are in elements.
class Storage {
public:
  Storage(const Problem& problem, const Point& point);

  /// In blocked storage the first stride is from chunk to chunk.
  [[nodiscard]] const Triple& strides() const { return strides_; }
  [[nodiscard]] Geometry geometry() const;
  /// Returns the point's offset from the first interior point.
  [[nodiscard]] std::int64_t offset(const Triple& point) const;
  /// Returns the size of the range from the first interior point to the last.
  [[nodiscard]] std::int64_t flat_size() const;

  /// Returns the stride of the next slower axis, or 0 for the slowest.
  [[nodiscard]] std::int64_t period_of(std::size_t axis) const;

  /// Returns the size of a field with its guard zones, and with room to align and displace it.
  [[nodiscard]] std::int64_t allocation() const;
  /// Returns where the `number`th field has its first interior point in an allocation at that
  /// address.
  [[nodiscard]] std::int64_t origin(const std::byte* memory, int number) const;
  /// Names, for a message, the point at an offset from the first interior one, or what else is
  /// there.
  [[nodiscard]] std::string describe(std::int64_t offset) const;

private:
  Problem problem_;
  std::int64_t chunk_;
  std::int64_t alignment_;
  std::int64_t displacement_;
  /// The steps along each axis before the interior, and in total.
  Triple lead_{};
  Triple extent_{};
  Triple strides_{};
  std::int64_t corner_to_interior_ = 0;
  std::int64_t elements_ = 0;
};

} // namespace gbench::stencils
