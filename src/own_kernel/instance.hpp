#pragma once

// A kernel file at one point of a sweep, with every expression computed.

#include "own/array_arguments.hpp"
#include "own_kernel/element_type.hpp"
#include "own_kernel/kernel_file.hpp"

namespace gbench::own {

/// Returns the file's options at a point, and the `value` lines that follow from them.
Scope scope_of(const KernelFile& file, const Point& point);

struct ArgumentInstance {
  const Argument* declared;
  const ElementType* type;
  Tuple shape{};
  std::uint64_t size = 0;
  /// The bits of a `value` argument.
  Bits bits = 0;
  /// This describes random contents, except for the seeds and the variation.
  Contents random{};

  [[nodiscard]] std::uint64_t bytes() const { return size * type->bytes; }
  /// Returns a name such as c[3][17].
  [[nodiscard]] std::string element_name(std::uint64_t place) const;
};

struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

struct Instance {
  const KernelFile& file;
  const Rival& rival;
  std::vector<ArgumentInstance> arguments{};
  Shape shape{};
  std::uint64_t bytes = 0;
  std::uint64_t operations = 0;
  /// This is set if the file states a tolerance.
  std::optional<Tolerance> tolerance{};
};

/// The point must have all of its options. Throws InvalidPoint, with the line that is at fault.
Instance instance_at(const KernelFile& file, const Rival& rival, const Point& point);

/// Throws InvalidPoint if the device cannot launch it.
void check_launch(const Instance& instance, const DeviceInfo& device);

} // namespace gbench::own
