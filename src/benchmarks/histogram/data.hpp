#pragma once

#include "benchmarks/histogram/problem.hpp"
#include "histogram/verifier_arguments.hpp"

namespace gbench::histogram {

Program verifier_program(const Point& point);

/// Returns the values as they lie in memory.
std::string encode(const std::vector<Rank>& values, const SampleType& type);

/// Holds a point's samples, levels and counts on their device, and checks that a kernel left alone
/// what it may not write.
class Data {
public:
  /// The kernel under test gets its levels in `level_type`.
  Data(const Point& point, Device& device, const SampleType& level_type);

  static std::uint64_t memory_bytes(const Problem& problem);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] std::byte* samples() const { return samples_.get(); }
  /// Returns where the samples of the next call start.
  [[nodiscard]] std::byte* samples_to_count() const { return samples() + displacement_; }
  /// Makes calls leave out the first samples, and take some from behind the input's end instead.
  void displace(bool is_displaced);
  /// Both return null for even bins. The reference has its own copy of the levels.
  [[nodiscard]] std::byte* levels() const { return levels_.get(); }
  [[nodiscard]] std::byte* reference_levels() const { return reference_levels_.get(); }
  /// Returns the levels that the options give. The list is empty for even bins.
  [[nodiscard]] const std::vector<Rank>& level_ranks() const { return level_ranks_; }
  [[nodiscard]] std::byte* counts() const;
  [[nodiscard]] Stretch stretch(std::uint64_t begin, std::uint64_t end) const;

  void fill(const Stretch& stretch, Distribution distribution, std::uint32_t words) const;
  [[nodiscard]] std::string read_samples(const Stretch& stretch) const;
  void write_samples(const Stretch& stretch, const std::string& bytes) const;
  /// Sets the level for the kernel and for the reference.
  void set_level(std::size_t index, Rank level) const;

  /// The samples and the levels must be those that the options give.
  [[nodiscard]] Mismatch check_inputs() const;
  [[nodiscard]] Mismatch check_samples(const Stretch& stretch, const std::string& right) const;
  [[nodiscard]] Mismatch check_guard_zones() const;

  /// Calls `visit(first bin, counts)` for one channel, a part at a time.
  void read_counts(
      std::uint32_t channel,
      const std::function<void(std::uint32_t, const std::vector<std::uint64_t>&)>& visit) const;
  /// Reads a part of any array that has counts as wide as the kernel's.
  [[nodiscard]] std::vector<std::uint64_t> read_slots(const std::byte* counts, std::uint64_t first,
                                                      std::size_t count) const;

private:
  /// Writes the first content of those pixels to `to`, where the first of them is to be.
  void make_samples(std::byte* to, std::uint64_t begin, std::uint64_t end) const;
  [[nodiscard]] std::uint64_t checksum() const;
  [[nodiscard]] std::string describe_changed_samples() const;

  Device& device_;
  Point point_;
  Problem problem_;
  SampleType level_type_;
  Kernel fill_;
  Kernel checksum_;
  Buffer samples_;
  Buffer guarded_counts_;
  Buffer sum_;
  Buffer levels_;
  Buffer reference_levels_;
  std::vector<Rank> level_ranks_;
  std::uint64_t sample_checksum_ = 0;
  std::uint64_t displacement_ = 0;
};

} // namespace gbench::histogram
