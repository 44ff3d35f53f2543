#pragma once

#include "benchmarks/histogram/problem.hpp"
#include "histogram/verifier_arguments.hpp"

namespace gbench::histogram {

Program verifier_program(const Point& point);

/// A point's samples, levels and counts on their device, and the proof that a kernel left alone
/// what it may not write.
class Data {
public:
  /// The kernel under test gets its levels in `level_type`.
  Data(const Point& point, Device& device, const SampleType& level_type);

  static std::uint64_t memory_bytes(const Problem& problem);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] std::byte* samples() const { return samples_.get(); }
  /// Null for even bins, as is the reference's own copy.
  [[nodiscard]] std::byte* levels() const { return levels_.get(); }
  [[nodiscard]] std::byte* reference_levels() const { return reference_levels_.get(); }
  [[nodiscard]] std::byte* counts() const;
  [[nodiscard]] Stretch stretch(std::uint64_t begin, std::uint64_t end) const;

  void fill(const Stretch& stretch, Distribution distribution, std::uint32_t words) const;
  void poison_counts() const;
  [[nodiscard]] Mismatch check_untouched() const;

  /// Calls `visit(first bin, counts)` for one channel, a part at a time.
  void read_counts(
      std::uint32_t channel,
      const std::function<void(std::uint32_t, const std::vector<std::uint64_t>&)>& visit) const;

private:
  void load_samples(const std::string& name) const;
  [[nodiscard]] std::uint64_t checksum() const;

  Device& device_;
  Problem problem_;
  std::uint64_t seed_;
  Kernel fill_;
  Kernel checksum_;
  Buffer samples_;
  Buffer guarded_counts_;
  Buffer sum_;
  Buffer levels_;
  Buffer reference_levels_;
  std::string level_bytes_;
  std::uint64_t sample_checksum_ = 0;
};

} // namespace gbench::histogram
