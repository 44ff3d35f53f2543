#include "measure/sampling.hpp"

#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <map>

namespace gbench {

const Flag options::profile{
    {.name = "profile",
     .role = Role::measuring,
     .help = "One launch in an NVTX range, with no warm-up, gate or eviction",
     .fallback = "false",
     .aliases = {"run-once"}}};

namespace {

const Text cache{
    {.name = "cache",
     .role = Role::measuring,
     .help = "Evict the caches before each sample, or not",
     .when_unset = "cold for stencils, histograms, sleep and your own kernel, else warm",
     .choices = {{"cold"}, {"warm"}}}};

const Integer ntimes{{.name = "ntimes",
                      .role = Role::measuring,
                      .unit = "rounds",
                      .help = "Take this many rounds and drop the first",
                      .when_unset = "the stopping criterion decides",
                      .minimum = 2,
                      .maximum = 2e6}};

const Text criterion{{.name = "stopping-criterion",
                      .role = Role::measuring,
                      .help = "When there are enough samples",
                      .when_unset = "confidence",
                      .choices = {{"confidence"}, {"stdrel"}, {"entropy"}, {"sample-count"}}}};

const Integer min_samples{{.name = "min-samples",
                           .role = Role::measuring,
                           .help = "Samples before the criterion may stop",
                           .when_unset = "10",
                           .minimum = 1,
                           .maximum = 2e6}};

const Real max_noise{{.name = "max-noise",
                      .role = Role::measuring,
                      .unit = "%",
                      .help = "The bound on the median's 95% interval (confidence) or on the "
                              "standard deviation (stdrel)",
                      .when_unset = "0.5",
                      .placeholder = "PERCENT"}};

const Real min_time{{.name = "min-time",
                     .role = Role::measuring,
                     .unit = "s",
                     .help = "Summed device time before the criterion may stop",
                     .when_unset = "0.5 for stdrel, else 0",
                     .placeholder = "SECONDS"}};

const Real max_angle{{.name = "max-angle",
                      .role = Role::measuring,
                      .unit = "degrees",
                      .help = "entropy: the steepest line through the running entropy that is flat",
                      .when_unset = "0.048",
                      .maximum = 90,
                      .placeholder = "DEGREES"}};

const Real min_r2{{.name = "min-r2",
                   .role = Role::measuring,
                   .help = "entropy: how well that line must fit",
                   .when_unset = "0.36",
                   .maximum = 1}};

const Integer target_samples{{.name = "target-samples",
                              .role = Role::measuring,
                              .help = "sample-count: the samples to take",
                              .when_unset = "100",
                              .minimum = 1,
                              .maximum = 2e6}};

const Real timeout{{.name = "timeout",
                    .role = Role::measuring,
                    .unit = "s",
                    .help = "Stop a case's single launches after this long, and then its batches",
                    .when_unset = "1, or less for transfer, memory and compute; 15 for nvbench's "
                                  "criteria; none with --ntimes",
                    .placeholder = "SECONDS"}};

const Integer dry_runs{{.name = "dry-runs",
                        .role = Role::measuring,
                        .unit = "launches",
                        .help = "Untimed launches before the first sample",
                        .when_unset = "1; 10 for launch latency"}};

const Flag no_batch{{.name = "no-batch",
                     .role = Role::measuring,
                     .help = "Do not time batches of back-to-back launches"}};

const Real skip_time{{.name = "skip-time",
                      .role = Role::measuring,
                      .unit = "s",
                      .help = "Skip a case whose warm launch takes less than this",
                      .minimum = -1,
                      .placeholder = "SECONDS"}};

const Real throttle_threshold{
    {.name = "throttle-threshold",
     .role = Role::measuring,
     .unit = "%",
     .help = "Leave out samples taken below this share of the nominal clock",
     .when_unset = "75; 0 on a GPU without the gate, and for launch latency",
     .maximum = 100,
     .placeholder = "PERCENT"}};

const Real recovery_delay{{.name = "throttle-recovery-delay",
                           .role = Role::measuring,
                           .unit = "s",
                           .help = "The pause after a throttled sample",
                           .when_unset = "0.05",
                           .maximum = 60,
                           .placeholder = "SECONDS"}};

const Flag no_gate{{.name = "disable-blocking-kernel",
                    .role = Role::measuring,
                    .help = "Do not hold the GPU behind a gate kernel while a sample is queued",
                    .when_unset = "false on a GPU"}};

/// Sets an option that has only one possible value here, and refuses any other.
template <class T>
void require(Point& point, const Option<T>& option, const T& only, std::string_view reason) {
  if (point.choose(option, only) != only) {
    point.refuse(option, reason);
  }
}

const Parameters criterion_options{&criterion, &min_samples, &max_noise,     &min_time,
                                   &max_angle, &min_r2,      &target_samples};

void refuse_criterion_options(const Point& point, std::string_view reason) {
  for (const Parameter* parameter : criterion_options) {
    point.refuse(*parameter, reason);
  }
}

void choose_for_profile(Point& point) {
  constexpr std::string_view reason = "--profile takes one launch and nothing else";
  refuse_criterion_options(point, reason);
  for (const Parameter* parameter : Parameters{&ntimes, &options::iters, &timeout, &skip_time,
                                               &throttle_threshold, &recovery_delay}) {
    point.refuse(*parameter, reason);
  }
  require<std::string>(point, cache, "warm", reason);
  require<std::int64_t>(point, dry_runs, 0, reason);
  require(point, no_batch, true, reason);
  require(point, no_gate, true, reason);
}

std::string implied_criterion(const Point& point) {
  if (point.has(target_samples)) {
    return "sample-count";
  }
  return point.has(max_angle) || point.has(min_r2) ? "entropy" : "confidence";
}

void choose_criterion(Point& point, const SamplingDefaults& defaults) {
  const std::string name = point.choose(criterion, implied_criterion(point));
  const auto offer = [&](const auto& option, bool acts, auto value) {
    if (acts) {
      point.choose(option, value);
    } else if (point.has(option)) {
      point.refuse(option, fmt::format("--stopping-criterion {} has no use for it", name));
    }
  };
  offer(max_noise, name == "confidence" || name == "stdrel", 0.5);
  offer(max_angle, name == "entropy", 0.048);
  offer(min_r2, name == "entropy", 0.36);
  offer(target_samples, name == "sample-count", 100);
  point.choose(min_samples, std::min<std::int64_t>(10, point.value_or(target_samples, 10)));
  point.choose(min_time, name == "stdrel" ? 0.5 : 0);
  // nvbench's criteria need its time-out too: stdrel alone asks for 0.5 s of device time.
  // Evicting the caches would use up a short one.
  const double own = point.value_or(cache, "") == "cold" ? 1 : defaults.timeout;
  point.choose(timeout, name == "confidence" ? own : 15);
}

void choose_sample_count(Point& point, const SamplingDefaults& defaults) {
  const auto is_typed = [&](const Parameter* parameter) { return point.has(*parameter); };
  if (point.has(ntimes)) {
    point.refuse(options::iters, "--ntimes already fixes the number of samples");
  } else if (defaults.times_launch_path && std::ranges::none_of(criterion_options, is_typed)) {
    point.choose(options::iters, 1000);
  }
  if (point.has(ntimes) || point.has(options::iters)) {
    refuse_criterion_options(point, fmt::format("--{} already fixes the number of samples",
                                                point.has(ntimes) ? "ntimes" : "iters"));
  } else {
    choose_criterion(point, defaults);
  }
}

void choose_gate_and_batches(Point& point, const SamplingDefaults& defaults,
                             const DeviceInfo& device) {
  if (defaults.times_launch_path) {
    constexpr std::string_view reason = "the launch path is timed as it is; see --cold";
    require(point, no_batch, true, reason);
    require(point, no_gate, true, reason);
  }
  if (!defaults.why_no_batches.empty()) {
    require(point, no_batch, true, defaults.why_no_batches);
  }
  if (!defaults.why_no_gate.empty()) {
    require(point, no_gate, true, defaults.why_no_gate);
  }
  point.choose(no_batch, false);
  if (device.kind == DeviceKind::gpu) {
    point.choose(no_gate, false);
  } else if (!point.value_or(no_gate, true)) {
    point.refuse(no_gate, "a CPU has no gate kernel");
  }
}

void choose_throttling(Point& point, const SamplingDefaults& defaults, const DeviceInfo& device) {
  // Without the gate, reading a GPU's clock costs a launch of its own after each sample.
  const bool comes_free =
      !defaults.times_launch_path && (device.kind == DeviceKind::cpu || !point[no_gate]);
  if (!device.has(Feature::known_clock)) {
    constexpr std::string_view reason = "this device's nominal clock is unknown";
    require(point, throttle_threshold, 0.0, reason);
    point.refuse(recovery_delay, reason);
  } else if (point.choose(throttle_threshold, comes_free || point.has(recovery_delay) ? 75 : 0) >
             0) {
    point.choose(recovery_delay, 0.05);
  }
}

} // namespace

const Parameters& measuring_parameters() {
  static const Parameters all{&options::verify,
                              &cache,
                              &ntimes,
                              &criterion,
                              &min_samples,
                              &max_noise,
                              &min_time,
                              &max_angle,
                              &min_r2,
                              &target_samples,
                              &timeout,
                              &dry_runs,
                              &no_batch,
                              &skip_time,
                              &throttle_threshold,
                              &recovery_delay,
                              &options::profile,
                              &no_gate};
  return all;
}

void choose_measuring_options(Point& point, const SamplingDefaults& defaults,
                              const DeviceInfo& device) {
  if (point[options::profile]) {
    choose_for_profile(point);
    return;
  }
  choose_sample_count(point, defaults);
  choose_gate_and_batches(point, defaults, device);
  choose_throttling(point, defaults, device);
  point.choose(cache, defaults.cache == Cache::cold ? "cold" : "warm");
  point.choose(dry_runs, defaults.times_launch_path ? 10 : 1);
}

std::vector<IdleOption> idle_measuring_options(const Point& point, const DeviceInfo& device) {
  std::vector<IdleOption> idle;
  if (point.value_or(throttle_threshold, 0) == 0) {
    idle.push_back({&recovery_delay, "with --throttle-threshold 0 no sample counts as throttled"});
  }
  if (device.kind == DeviceKind::cpu) {
    idle.push_back({&no_gate, "a CPU has no gate kernel"});
  }
  return idle;
}

Sampling sampling_of(const Point& point) {
  static const std::map<std::string, Criterion> criteria{{"confidence", Criterion::confidence},
                                                         {"stdrel", Criterion::stdrel},
                                                         {"entropy", Criterion::entropy},
                                                         {"sample-count", Criterion::sample_count}};
  return {.criterion = point.has(criterion) ? criteria.at(point[criterion]) : Criterion::rounds,
          .min_samples = point.value_or(min_samples, 1),
          .max_noise = point.value_or(max_noise, 0) / 100,
          .min_time = point.value_or(min_time, 0),
          .max_angle_degrees = point.value_or(max_angle, 0),
          .min_r_squared = point.value_or(min_r2, 0),
          .target_samples = point.value_or(target_samples, 0),
          .rounds = point.value_or(ntimes, point.value_or(options::iters, 1)),
          .dropped_rounds = point.has(ntimes) ? 1 : 0,
          .timeout = point.value_or(timeout, std::numeric_limits<double>::infinity()),
          .dry_runs = point.value_or(dry_runs, 0),
          .skip_time = point.value_or(skip_time, 0),
          .throttle_threshold = point.value_or(throttle_threshold, 0) / 100,
          .recovery_delay = point.value_or(recovery_delay, 0),
          .cold = point.value_or(cache, "") == "cold",
          .gated = !point.value_or(no_gate, true),
          .batches = !point.value_or(no_batch, true)};
}

} // namespace gbench
