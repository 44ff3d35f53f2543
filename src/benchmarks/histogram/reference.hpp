#pragma once

#include "benchmarks/histogram/data.hpp"

namespace gbench::histogram {

/// The right counts, worked out on the device, and their comparison with a kernel's.
class Reference {
public:
  /// With `lenient`, a float within a few ulps of an even bin's edge may be in either bin.
  Reference(const Point& point, Device& device, const Data& data, bool lenient);

  static std::uint64_t memory_bytes(const Problem& problem, bool lenient);

  [[nodiscard]] Mismatch check();
  /// After `check`: changes some samples, to values outside the range too, and has the counts
  /// follow them there and back. This catches a kernel that keeps a result or trusts its input.
  [[nodiscard]] Mismatch check_changed_samples(const std::function<void()>& launch);

  /// Of the last comparison.
  [[nodiscard]] std::uint64_t counted_samples() const { return counted_samples_; }

private:
  /// The counts with every sample nudged one way.
  struct Expected {
    std::int32_t nudge;
    Buffer counts{};
  };

  void add(const Stretch& stretch, std::int64_t weight) const;
  [[nodiscard]] std::vector<std::uint64_t> read(const Expected& expected, std::uint64_t slot,
                                                std::size_t count) const;
  [[nodiscard]] Mismatch compare();

  Device& device_;
  const Data& data_;
  const Problem& problem_;
  Kernel count_;
  /// Nudged down and then up, or only as they are.
  std::vector<Expected> expected_;
  std::uint64_t counted_samples_ = 0;
};

} // namespace gbench::histogram
