#pragma once

// A sustained benchmark provides a BurnChecker in place of a Verifier. Faults are counted, and the
// benchmark keeps running.

#include <cstdint>
#include <functional>
#include <string>

namespace gbench {

struct Faults {
  /// The number of wrong values.
  std::uint64_t count = 0;
  /// The place and the bits of the first wrong value.
  std::string first{};

  void add(const Faults& later) {
    first = count == 0 ? later.first : first;
    count += later.count;
  }
};

class BurnChecker {
public:
  BurnChecker() = default;
  BurnChecker(const BurnChecker&) = delete;
  BurnChecker& operator=(const BurnChecker&) = delete;
  virtual ~BurnChecker() = default;

  /// This is called after each launch. The device is idle meanwhile, so it must be quick.
  virtual Faults check_launch() = 0;
  /// This is called after the last launch of each interval. A long check must call `note_progress`
  /// regularly.
  virtual Faults check_interval(bool is_last, const std::function<void()>& note_progress) = 0;
};

} // namespace gbench
