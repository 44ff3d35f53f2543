#pragma once

#include "benchmarks/checksums.hpp"
#include "benchmarks/patterns.hpp"
#include "gbench/benchmark.hpp"
#include "memory/arguments.hpp"

#include <map>

namespace gbench::memory {

enum class Access : std::uint8_t { read, write, copy };

/// How a launch of `bandwidth` shares out the working set.
struct Division {
  Shape shape;
  /// The size of one array.
  std::uint64_t granules = 0;
  std::uint32_t parts = 1;
  /// The passes that each thread or block makes over its part.
  std::uint32_t passes = 1;
  /// The number of the threads or blocks.
  std::uint32_t workers = 1;

  /// Workers that have the same one of several parts share a checksum.
  [[nodiscard]] std::uint32_t checksums() const { return parts == 1 ? workers : parts; }
};

/// The arrays of `bandwidth`, and what the launches so far must have made of them.
class Passes : public UnwarmedVerifier {
public:
  Passes(const Point& point, Device& device, Access access, const Division& division,
         Kernel kernel);

  [[nodiscard]] const std::byte* memory() const { return arrays_.front().get(); }
  void launch();

  void prepare(const Preparation& preparation) override;
  Mismatch check_results(std::int64_t launches) override;
  Mismatch check_inputs() override;

private:
  [[nodiscard]] Pattern expected_in(std::size_t array) const;
  [[nodiscard]] Mismatch compare_arrays() const;
  [[nodiscard]] std::vector<u32> sums_of_parts() const;
  [[nodiscard]] std::vector<u32> sums_read_back() const;
  [[nodiscard]] u32 part_of(u64 word) const;
  /// Adds each change to its word of the input, or with a sign of 0 restores those words.
  void write_changes(u32 sign) const;

  Device& device_;
  Access access_;
  Division division_;
  Kernel kernel_;
  std::uint64_t seed_;
  std::vector<Buffer> arrays_;
  Patterns patterns_;
  Checksums checksums_;
  /// What one worker adds to its checksum in a launch, for each part.
  std::vector<u32> part_sums_;
  /// By how much a few words of `read`'s input differ from the pattern.
  std::map<u64, u32> changes_;
  u32 passes_done_ = 0;
};

} // namespace gbench::memory
