#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace gbench {

/// A kernel that crashes on the CPU, or never returns, leaves no way back into the code that
/// launched it. This thread then saves the run, and ends the process.
class Watchdog {
public:
  /// Records the point as failed for this reason, and says in words that the sweep ends.
  using Rescue = std::function<std::string(const std::string& reason)>;

  /// `finish` completes the outputs.
  Watchdog(std::optional<double> hang_seconds, std::function<void()> finish);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// As --hang-timeout gave it.
  [[nodiscard]] std::optional<double> hang_seconds() const { return hang_seconds_; }

  /// Runs `work`, which must touch no output, and which may go `patience` seconds without calling
  /// note_progress. The patience may be infinite.
  void watch(const std::function<void()>& work, double patience, const Rescue& rescue);
  void note_progress() { progress_.fetch_add(1, std::memory_order_relaxed); }

private:
  void patrol();
  void set_watch(const Rescue* rescue, double patience);
  [[noreturn]] void end_run(const std::string& reason) const;

  std::optional<double> hang_seconds_;
  std::function<void()> finish_;
  std::atomic<std::uint64_t> progress_{0};
  /// Held for good once the run is given up, which stops a kernel that returns after all.
  std::mutex mutex_;
  const Rescue* rescue_ = nullptr;
  double patience_ = 0;
  bool is_stopping_ = false;
  std::thread thread_;
};

} // namespace gbench
