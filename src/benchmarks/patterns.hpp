#pragma once

// The host's side of kernels/common/pattern.cpp.

#include "benchmarks/verification.hpp"
#include "common/pattern_arguments.hpp"

namespace gbench {

/// Fills and compares buffers on a device. Each has `bytes` of content between two guard zones.
class Patterns {
public:
  static Program program();
  /// Returns the size of a buffer with its guard zones.
  static std::uint64_t whole_bytes(std::uint64_t bytes);
  static std::byte* content_of(std::byte* buffer) { return buffer + pattern_guard_bytes; }

  Patterns(Device& device, std::uint64_t bytes);

  /// `guard` is the seed of the guard zones.
  void fill(std::byte* buffer, const Pattern& content, std::uint64_t guard) const;
  /// `name` is what a message calls the buffer.
  [[nodiscard]] Mismatch compare(std::byte* buffer, const Pattern& content, std::uint64_t guard,
                                 std::string_view name) const;

private:
  [[nodiscard]] PatternArguments arguments(std::byte* buffer, const Pattern& content,
                                           std::uint64_t guard) const;

  std::uint64_t bytes_;
  Shape shape_;
  Kernel fill_;
  Kernel compare_;
  Inspection inspection_;
};

} // namespace gbench
