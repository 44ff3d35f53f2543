#include "measure/engine.hpp"

#include "base/signals.hpp"
#include "gbench/errors.hpp"
#include "measure/statistics.hpp"
#include "measure/stopping_rule.hpp"

#include <algorithm>
#include <cmath>

namespace gbench {
namespace {

/// A device that is still slow after this many pauses is taken as it is.
constexpr int max_recovery_pauses = 10;
/// This limit keeps the samples of one case, and their sorted copy, within some 50 MB.
constexpr std::int64_t max_rounds = 2'000'000;

constexpr int batch_count = 5;
/// This is long enough for the timer's own few microseconds to be a thousandth of a batch.
constexpr double batch_seconds = 2e-3;
/// A GPU's launch queue holds about 1000 entries, and a full one would block the host at the gate.
constexpr double max_batch_launches = 250;

/// Once most of the batches agree, the rest could only move the median within their range.
bool is_median_settled(const std::vector<double>& batches) {
  constexpr double share = 1e-3;
  constexpr double seconds = 1e-8;
  if (2 * std::ssize(batches) <= batch_count) {
    return false;
  }
  const auto [least, most] = std::ranges::minmax(batches);
  return most - least <= std::max(share * least, seconds);
}

/// Samples of one kind, throttled or not, under a stopping rule of their own.
struct Series {
  StoppingRule rule;
  std::vector<double> device{};
  std::vector<double> host{};
  std::vector<double> events{};
  std::vector<double> clocks{};
  bool enough = false;

  void add(const Reading& reading, double clock_hertz) {
    if (std::isfinite(clock_hertz) && clock_hertz > 0) {
      clocks.push_back(clock_hertz);
    }
    device.push_back(reading.device_seconds);
    host.push_back(reading.host_seconds);
    if (reading.events) {
      events.push_back(*reading.events);
    }
    enough = rule(device);
  }
};

class Sampler {
public:
  Sampler(const Case& work, const Sampling& sampling, Stopwatch& stopwatch,
          Verification& verification)
      : work_(work), sampling_(sampling), stopwatch_(stopwatch), verification_(verification) {}

  void warm_up() {
    // This comes before the verifier's own memory, so that verifying does not move it.
    if (sampling_.cold) {
      stopwatch_.prepare_eviction();
    }
    for (std::int64_t run = 1; run <= sampling_.dry_runs; ++run) {
      prepare(Before::dry_run);
      verification_.check("dry run", run, 1, time(work_.launch, false).device_seconds);
    }
  }

  bool is_too_short() {
    if (sampling_.skip_time <= 0) {
      return false;
    }
    prepare(Before::warm_sample);
    const double seconds = time(work_.launch, sampling_.gated).device_seconds;
    verification_.check("dry run", sampling_.dry_runs + 1, 1, seconds);
    return seconds < sampling_.skip_time;
  }

  Measurement take_singles() {
    Measurement result;
    Series steady{make_stopping_rule(
        sampling_, [&] { return stopwatch_.step() / static_cast<double>(work_.repeats); })};
    Series slow{steady.rule};
    deadline_ = stopwatch_.now() + sampling_.timeout;
    verified_before_samples_ = verification_.seconds_spent();
    for (std::int64_t round = 1; result.stop_reason.empty(); ++round) {
      const Reading reading = take_single();
      // The clock is read first, since checking is work of another kind.
      const bool is_kept = round > sampling_.dropped_rounds;
      const bool is_slow = is_kept && is_valid(reading) && is_throttled();
      const double clock_hertz = is_kept ? read_clock() : 0;
      verification_.check("sample", round, 1, reading.device_seconds);
      if (!is_kept) {
        continue;
      }
      if (!is_valid(reading)) {
        ++result.invalid_samples;
      } else if (is_slow) {
        slow.add(reading, clock_hertz);
        let_device_recover();
      } else {
        steady.add(reading, clock_hertz);
      }
      const bool always_slow = pauses_ == max_recovery_pauses && steady.device.empty();
      result.stop_reason =
          is_far_behind_best(steady)
              ? stop_when_far_behind
              : reason_to_stop(round, steady.enough || (always_slow && slow.enough));
    }

    result.throttled_samples = std::ssize(slow.device);
    result.throttled =
        std::ssize(steady.device) < std::min(sampling_.min_samples, result.throttled_samples);
    Series& kept = result.throttled ? slow : steady;
    if (kept.device.empty()) {
      throw PointFailure("the timer gave no usable time in {} samples", result.invalid_samples);
    }
    result.host = summarize(std::move(kept.host));
    if (!kept.events.empty()) {
      result.events = summarize(std::move(kept.events)).median;
    }
    result.device = summarize(kept.device);
    result.device.clock_hertz =
        kept.clocks.empty() ? NAN : summarize(std::move(kept.clocks)).median;
    result.samples = std::move(kept.device);
    return result;
  }

  void take_batches(Measurement& result) {
    const double launch_seconds = result.device.median;
    const auto launches = static_cast<std::int64_t>(
        std::clamp(std::ceil(batch_seconds / launch_seconds), 2.0, max_batch_launches));
    const auto batch = [&] {
      for (std::int64_t launch = 0; launch < launches; ++launch) {
        work_.launch();
      }
    };
    const auto now = [&] { return stopwatch_.now() - verification_.seconds_spent(); };
    const double last_start =
        now() + sampling_.timeout - (launch_seconds * static_cast<double>(launches));
    std::vector<double> per_launch;
    for (int taken = 0;
         taken < batch_count && !is_median_settled(per_launch) && now() <= last_start; ++taken) {
      prepare(Before::warm_sample);
      const Reading reading = time(batch, sampling_.gates_batches());
      const double seconds = reading.device_seconds / static_cast<double>(launches);
      if (is_valid(reading) && (result.throttled || !is_throttled())) {
        per_launch.push_back(seconds);
        result.batch_launches += launches;
      }
      verification_.check("batch", taken + 1, launches, seconds);
    }
    if (!per_launch.empty()) {
      result.batch = summarize(std::move(per_launch));
    }
  }

private:
  void prepare(Before launch) {
    verification_.prepare(launch);
    if (work_.reset) {
      work_.reset();
    }
  }

  Reading time(const std::function<void()>& work, bool gated) {
    throw_if_interrupted();
    Reading reading;
    if (work_.timer == Timer::device) {
      // A first launch may load its module, which waits for the gate, which waits for the launch.
      reading = stopwatch_.time(work, gated && has_launched_);
    } else {
      reading.device_seconds = stopwatch_.time_on_host(work, work_.timer == Timer::sync);
      reading.host_seconds = reading.device_seconds;
    }
    reading.device_seconds /= static_cast<double>(work_.repeats);
    reading.host_seconds /= static_cast<double>(work_.repeats);
    has_launched_ = true;
    expired_gates_ = reading.gate_expired ? expired_gates_ + 1 : 0;
    if (expired_gates_ == 2) {
      throw PointFailure("launches wait for the gate kernel, as they do under a profiler or "
                         "CUDA_LAUNCH_BLOCKING; pass --profile or --disable-blocking-kernel");
    }
    return reading;
  }

  Reading take_single() {
    prepare(sampling_.cold ? Before::cold_sample : Before::warm_sample);
    if (sampling_.cold) {
      stopwatch_.evict_caches();
    }
    return time(work_.launch, sampling_.gated);
  }

  static bool is_valid(const Reading& reading) {
    return reading.device_seconds > 0 && !reading.gate_expired;
  }

  [[nodiscard]] bool is_far_behind_best(const Series& series) const {
    constexpr std::size_t few = 3;
    return series.device.size() == few && std::ranges::min(series.device) > sampling_.give_up_above;
  }

  double read_clock() {
    if (!work_.measures_clock) {
      return 0;
    }
    return work_.kernel_clock ? work_.kernel_clock() : stopwatch_.clock_hertz();
  }

  bool is_throttled() {
    return sampling_.throttle_threshold > 0 &&
           stopwatch_.clock_share() < sampling_.throttle_threshold;
  }

  void let_device_recover() {
    if (pauses_ < max_recovery_pauses) {
      ++pauses_;
      const double time_left = std::max(deadline_ - stopwatch_.now(), 0.0);
      stopwatch_.pause(std::min(sampling_.recovery_delay, time_left));
    }
  }

  std::string reason_to_stop(std::int64_t round, bool enough) {
    if (enough) {
      return sampling_.criterion == Criterion::sample_count ? "count" : "converged";
    }
    if (round >= (sampling_.criterion == Criterion::rounds ? sampling_.rounds : max_rounds)) {
      return "count";
    }
    // Checking uses up the time too, but never at the cost of the first few samples.
    const double grace = round < sampling_.min_samples
                             ? verification_.seconds_spent() - verified_before_samples_
                             : 0;
    // An expired gate uses up the time; the next sample shows whether that was chance.
    return expired_gates_ == 0 && stopwatch_.now() >= deadline_ + grace ? "timeout" : "";
  }

  const Case& work_;
  const Sampling& sampling_;
  Stopwatch& stopwatch_;
  Verification& verification_;
  double deadline_ = 0;
  double verified_before_samples_ = 0;
  bool has_launched_ = false;
  int expired_gates_ = 0;
  int pauses_ = 0;
};

} // namespace

std::optional<Measurement> measure(const Case& work, const Sampling& sampling, Stopwatch& stopwatch,
                                   Verification& verification,
                                   const std::function<void()>& before_first_sample) {
  Sampler sampler(work, sampling, stopwatch, verification);
  sampler.warm_up();
  if (sampler.is_too_short()) {
    return std::nullopt;
  }
  before_first_sample();
  Measurement result = sampler.take_singles();
  if (sampling.batches) {
    sampler.take_batches(result);
  }
  return result;
}

} // namespace gbench
