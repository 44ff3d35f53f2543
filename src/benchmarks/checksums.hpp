#pragma once

#include "benchmarks/verification.hpp"

namespace gbench {

/// Words on the device to which each launch adds checksums of its work. They are never reset, so a
/// batch's final state shows every one of its launches.
class Checksums {
public:
  /// `owner` says what has a word of its own, such as "thread".
  Checksums(Device& device, std::uint64_t count, std::string owner);

  /// Returns the words for the arguments of one more launch, and counts that launch.
  std::uint32_t* for_launch();

  /// Only the launches from here on are checked.
  void begin();

  /// `of_launch` gives what one launch adds to the word with that index.
  [[nodiscard]] Mismatch check(const std::function<std::uint32_t(std::uint64_t)>& of_launch) const;

  /// Returns what the launches since `begin` have added to each word and to the guard words after
  /// them, and then begins again.
  std::vector<std::uint32_t> take_increments();
  [[nodiscard]] const std::string& owner() const { return owner_; }

private:
  [[nodiscard]] std::vector<std::uint32_t> download() const;

  Device& device_;
  std::uint64_t count_;
  std::string owner_;
  Buffer words_;
  std::vector<std::uint32_t> before_;
  std::uint32_t launches_ = 0;
};

/// Work whose checksums depend on all that it computes.
class ChecksummedRun : public UnwarmedVerifier {
public:
  virtual Checksums& checksums() = 0;
};

} // namespace gbench
