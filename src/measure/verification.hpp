#pragma once

// This file decides which launches of a case are checked, and what is done to their data first.

#include "gbench/benchmark.hpp"
#include "measure/stopwatch.hpp"

#include <string>

namespace gbench {

/// A batch counts as a warm sample.
enum class Before : std::uint8_t { dry_run, cold_sample, warm_sample };

/// Says so if a launch cannot have moved its bytes in that time.
Mismatch exceeds_peak(const Case& work, const DeviceInfo& device, double seconds);

/// Follows a case from its first launch to its last. Each call throws WrongResult at the first
/// fault, with the number of the launch. If it is not enabled, no call does anything.
class Verification {
public:
  Verification(const Case& work, const DeviceInfo& device, Stopwatch& stopwatch, bool enabled);

  /// Prepares the data for a launch, or for a batch of them. The device is left as it would be
  /// without any checks.
  void prepare(Before launch);
  /// Prepares the data for each pass of a profiler, so that all passes start from the same data.
  void prepare_replay(Before launch);
  /// Checks a launch or a batch after it has run. `role` names it in a message, and `seconds` is
  /// the time of one of its launches.
  void check(std::string_view role, std::int64_t number, std::int64_t launches, double seconds);

  /// Runs untimed launches after the last sample, on data that a sample cannot have. `gated` says
  /// how the batches were queued, if there were any.
  void run_trials(std::optional<bool> gated);
  /// Takes the place of `run_trials` where no further launch may be made.
  void finish_without_trials();

  /// Returns the time that `prepare` and `check` have taken so far.
  [[nodiscard]] double seconds_spent() const { return seconds_spent_; }

private:
  [[nodiscard]] Preparation spoil_everything();
  void run_trial(const Preparation& preparation, std::string_view description);
  void launch_unchecked(const std::function<int()>& launch);
  [[nodiscard]] bool is_short_on_gpu() const;
  [[nodiscard]] int launches_to_settle() const;
  [[nodiscard]] std::uint64_t affordable_launches() const;
  void run_in_a_row();
  void run_back_to_back(bool gated);
  void run_untimed_batch(std::int64_t launches, bool gated);
  void run_special_inputs();
  [[nodiscard]] Mismatch launch_and_check();
  void start_trial() const;
  [[nodiscard]] Mismatch check_results(std::int64_t launches);
  [[nodiscard]] Mismatch check_time(double seconds) const;
  void check_inputs();
  void check_behaviour(const TimeOf& time_of) const;
  [[noreturn]] void fail(std::int64_t launches, std::string_view role, const std::string& fault);

  const Case& work_;
  const DeviceInfo& device_;
  Stopwatch& stopwatch_;
  bool enabled_;
  /// This is null if it is not enabled, or the work leaves no result.
  Verifier* verifier_;
  std::int64_t launches_ = 0;
  std::int64_t inputs_checked_after_ = 0;
  /// How many of the latest launches were all checked, one by one.
  std::int64_t checked_in_a_row_ = 0;
  /// The launches in the longest timed batch.
  std::int64_t batch_launches_ = 0;
  /// The most launches that one warm-up has made.
  int most_unchecked_ = 0;
  std::uint64_t warm_ups_ = 0;
  /// After this many warm-ups comes one more launch.
  std::uint64_t next_odd_launch_ = 5;
  std::uint64_t draw_ = 0;
  double seconds_spent_ = 0;
  /// The time of the launch that was checked last.
  double latest_seconds_ = 0;
};

} // namespace gbench
