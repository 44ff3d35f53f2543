#pragma once

#include <cstdint>
#include <string>

namespace gbench {

/// A bar with the time left, on a terminal only. It is drawn between cases, never during one.
class Progress {
public:
  explicit Progress(std::uint64_t steps);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// `part` of the current step is done.
  void show(double part, const std::string& activity) const;
  void advance() { ++done_; }
  /// Counts a step that took no time, and so says nothing of the time left.
  void skip() {
    ++done_;
    ++skipped_;
  }

private:
  std::uint64_t steps_;
  std::uint64_t done_ = 0;
  std::uint64_t skipped_ = 0;
  double start_;
  bool visible_;
};

} // namespace gbench
