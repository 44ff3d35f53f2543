#pragma once

#include "benchmarks/histogram/data.hpp"
#include "benchmarks/verification.hpp"

namespace gbench::histogram {

/// The ways in which right counts may differ from the definition's.
struct CountTolerance {
  CountTolerance(const Point& point, const DeviceInfo& device, Code code);

  /// A float within a few ulps of an even bin's edge may be in either bin.
  bool at_edges;
  /// The user has asked the compiler to take denormal floats for zero.
  bool flushes_denormals;
};

/// The right counts, worked out on the device, and their comparison with a kernel's.
class Reference {
public:
  Reference(const Point& point, Device& device, const Data& data, CountTolerance tolerance);

  static std::uint64_t memory_bytes(const Problem& problem, CountTolerance tolerance);

  /// Call this before any other function. The first call allocates the right counts, and counts all
  /// samples.
  void start();
  /// Keeps the right counts up to date while `change` alters the stretch, or those of its pixels.
  void follow(const Stretch& stretch, const FewPlaces& pixels,
              const std::function<void()>& change) const;
  /// Spoils those of the kernel's counts, or all if there are none.
  void spoil_counts(const FewPlaces& slots, bool is_plausible) const;
  [[nodiscard]] Mismatch compare();

private:
  /// The counts that result if every sample is moved slightly in one direction.
  struct Expected {
    std::int32_t nudge;
    bool flushes;
    Buffer counts{};
  };

  static std::vector<Expected> ways_to_count(CountTolerance tolerance);

  void add(const Stretch& stretch, const FewPlaces& pixels, std::int32_t weight) const;
  [[nodiscard]] CountsArguments counts_arguments() const;
  [[nodiscard]] Mismatch compare_on_host(const Expected& lowered, const Expected& raised);

  Device& device_;
  const Data& data_;
  const Problem& problem_;
  CountTolerance tolerance_;
  Kernel clear_;
  Kernel count_;
  Kernel fold_;
  Kernel spoil_;
  Kernel compare_;
  Inspection inspection_;
  /// This has the counts with the samples moved down and then up, or only with the samples as they
  /// are. The same follow with denormals flushed.
  std::vector<Expected> expected_;
  /// This is null unless there are few bins. It holds zeros between two uses.
  Buffer copies_;
  bool has_compared_ = false;
  bool has_noted_flushing_ = false;
};

} // namespace gbench::histogram
