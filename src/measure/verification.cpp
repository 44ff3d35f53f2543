#include "measure/verification.hpp"

#include "base/signals.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <utility>

namespace gbench {
namespace {

using Inputs = Preparation::Inputs;
using Spoil = Preparation::Spoil;

/// Data that is this many times the last-level cache must nearly all go through the memory bus.
constexpr std::uint64_t far_beyond_cache = 8;
/// With this many checked in a row, a fault in every n-th launch is found for any n up to it.
constexpr std::int64_t wanted_in_a_row = 32;
/// The trials' draws start here, so that they are the same however many samples there were.
constexpr std::uint64_t first_trial_draw = std::uint64_t{1} << 32U;

std::string name_launches(std::int64_t first, std::int64_t last) {
  return first == last ? fmt::format("launch {}", last)
                       : fmt::format("launches {} to {}", first, last);
}

} // namespace

Mismatch exceeds_peak(const Case& work, const DeviceInfo& device, double seconds) {
  // In each pass, one cache's worth may be found there, and another be left there unwritten.
  const std::uint64_t cache = device.last_level_cache_bytes;
  const double peak = work.crosses_link ? 0 : device.peak_bytes_per_second;
  const double launch_seconds = seconds * static_cast<double>(work.repeats);
  if (peak > 0 && cache > 0 && std::min(work.bytes, work.footprint) >= far_beyond_cache * cache &&
      static_cast<double>(work.bytes - (2 * cache * work.passes)) > peak * launch_seconds) {
    const auto bytes = static_cast<double>(work.bytes);
    return fmt::format("it cannot have moved {} in {}: that is {:.4g} GB/s, and the memory's peak "
                       "is {:.4g} GB/s",
                       human_bytes(bytes), human_seconds(launch_seconds),
                       bytes / launch_seconds / 1e9, peak / 1e9);
  }
  return std::nullopt;
}

Verification::Verification(const Case& work, const DeviceInfo& device, Stopwatch& stopwatch,
                           bool enabled)
    : work_(work), device_(device), stopwatch_(stopwatch), enabled_(enabled),
      verifier_(enabled ? work.verifier.get() : nullptr) {}

void Verification::prepare(Before launch) {
  if (verifier_ == nullptr) {
    return;
  }
  const double start = stopwatch_.now();
  if (launches_ == 0) {
    verifier_->prepare({Inputs::original, Spoil::all_invalid});
  } else if (launch == Before::warm_sample) {
    launch_unchecked(
        [&] { return verifier_->warm_up({work_.launch, launches_to_settle(), ++draw_}); });
  } else if (launch == Before::cold_sample && (is_short_on_gpu() || work_.is_users_own)) {
    launch_unchecked([&] {
      verifier_->prepare_with_launch(spoil_everything(), work_.launch);
      return 1;
    });
  } else {
    verifier_->prepare(spoil_everything());
  }
  seconds_spent_ += stopwatch_.now() - start;
}

void Verification::prepare_replay(Before launch) {
  draw_ = 3 * first_trial_draw;
  // An odd launch before one of the passes would use up a draw.
  next_odd_launch_ = std::numeric_limits<std::uint64_t>::max();
  prepare(launch);
}

/// `launch` gives the number of its launches.
void Verification::launch_unchecked(const std::function<int()>& launch) {
  // A fault in every tenth launch could always fall on these. An odd launch now and then makes them
  // change places with the samples.
  if (warm_ups_++ == next_odd_launch_) {
    next_odd_launch_ *= 4;
    run_trial(spoil_everything(), "between two samples");
  }
  const int launches = launch();
  launches_ += launches;
  most_unchecked_ = std::max(most_unchecked_, launches);
  checked_in_a_row_ = launches == 0 ? checked_in_a_row_ : 0;
}

/// Evicting leaves a trace of what ran last on a GPU, such as its code in the instruction caches.
/// That changes the next time by up to a microsecond, which only a long launch hides.
bool Verification::is_short_on_gpu() const {
  constexpr std::uint64_t long_launch = 32;
  return device_.kind == DeviceKind::gpu &&
         work_.bytes < long_launch * device_.last_level_cache_bytes;
}

void Verification::check(std::string_view role, std::int64_t number, std::int64_t launches,
                         double seconds) {
  if (!enabled_) {
    return;
  }
  const double start = stopwatch_.now();
  latest_seconds_ = seconds;
  batch_launches_ = std::max(batch_launches_, launches);
  Mismatch mismatch = check_results(launches);
  mismatch = mismatch ? mismatch : check_time(seconds);
  if (mismatch) {
    fail(launches, fmt::format("{} {}", role, number), *mismatch);
  }
  // Most kernels that write to an input do so at once, and the message can then name the launch.
  if (inputs_checked_after_ == 0) {
    check_inputs();
  }
  seconds_spent_ += stopwatch_.now() - start;
}

void Verification::run_trials(std::optional<bool> gated) {
  if (verifier_ != nullptr) {
    draw_ = first_trial_draw;
    // Each of the first two fails a kernel that looks at only one side to see if its work is done.
    run_trial({Inputs::unchanged, Spoil::few, ++draw_}, "with a few results spoiled");
    run_trial({Inputs::few_changed, Spoil::nothing, ++draw_}, "with a few inputs changed");
    run_in_a_row();
    draw_ = 2 * first_trial_draw;
    if (gated) {
      run_back_to_back(*gated);
    }
    run_special_inputs();
    if (work_.save) {
      // This leaves the results of the problem as the user stated it.
      run_trial({Inputs::original, Spoil::all_plausible, ++draw_}, "after the samples");
    }
  }
  check_inputs();
  check_behaviour([&](const std::function<void()>& launch) {
    start_trial();
    return stopwatch_.time(launch, false).device_seconds;
  });
}

void Verification::finish_without_trials() {
  check_inputs();
  check_behaviour({});
}

Preparation Verification::spoil_everything() {
  ++draw_;
  // The odd period keeps both kinds from falling in step with a fault in every second launch.
  return {Inputs::few_changed, draw_ % 3 == 0 ? Spoil::all_invalid : Spoil::all_plausible, draw_};
}

void Verification::run_trial(const Preparation& preparation, std::string_view description) {
  verifier_->prepare(preparation);
  if (const Mismatch mismatch = launch_and_check()) {
    fail(1, fmt::format("untimed, {}", description), *mismatch);
  }
}

/// Returns how many more launches a trial may repeat without making the point much slower.
std::uint64_t Verification::affordable_launches() const {
  const std::uint64_t cache = device_.last_level_cache_bytes;
  std::uint64_t launches = far_beyond_cache * cache / std::max<std::uint64_t>(work_.footprint, 1);
  if (most_unchecked_ > 1) {
    launches = wanted_in_a_row;
  }
  if (work_.is_users_own && latest_seconds_ > 0) {
    constexpr double most_seconds = 0.1;
    launches = std::min(launches, static_cast<std::uint64_t>(most_seconds / latest_seconds_));
  }
  return launches;
}

/// A fault in every n-th launch may have missed the samples, and yet have shortened the batches.
void Verification::run_in_a_row() {
  for (std::uint64_t left = affordable_launches(); left > 0 && checked_in_a_row_ < wanted_in_a_row;
       --left) {
    // Zeroing the scratch memory would hide a kernel that now and then forgets to.
    run_trial({Inputs::few_changed, Spoil::all_plausible, ++draw_}, "after the samples");
  }
}

/// Where the data are about as large as a GPU's L2, what else has been in it still shows in the
/// time of the next few launches.
int Verification::launches_to_settle() const {
  const std::uint64_t cache = device_.last_level_cache_bytes;
  const bool is_near_cache = work_.footprint >= cache / 4 && work_.footprint <= 4 * cache;
  const bool hides_cache = work_.is_users_own && latest_seconds_ > 1e-3;
  return device_.kind == DeviceKind::gpu && is_near_cache && !hides_cache ? 6 : 1;
}

void Verification::run_special_inputs() {
  const std::vector<SpecialInputs> specials = verifier_->special_inputs();
  if (!specials.empty()) {
    // Replacing the inputs would hide what the samples have done to them.
    check_inputs();
  }
  for (const SpecialInputs& special : specials) {
    // Whatever a kernel keeps from the launch before stays, and no longer fits the inputs.
    verifier_->prepare({Inputs::original, Spoil::few, ++draw_});
    special.apply();
    const Mismatch mismatch = launch_and_check();
    const Mismatch damage = special.undo();
    if (mismatch || damage) {
      fail(1, "untimed, with " + special.description, damage ? *damage : *mismatch);
    }
  }
}

/// A batch's final state is right even if only its first launch does the work. In these batches,
/// the last launch has work left to do.
void Verification::run_back_to_back(bool gated) {
  constexpr std::int64_t pair = 2;
  if (gated && device_.kind == DeviceKind::gpu) {
    run_untimed_batch(pair, gated);
    // A fault may start later in a batch. A whole one would add up to 2 ms to every row.
    constexpr std::int64_t most_launches = 8;
    if (batch_launches_ > pair) {
      run_untimed_batch(std::min(batch_launches_, most_launches), gated);
    }
    return;
  }
  // Without a gate, an interrupt or a page fault can delay the second launch of any one pair.
  constexpr std::uint64_t most_pairs = 5;
  for (std::uint64_t left = std::clamp<std::uint64_t>(affordable_launches() / 2, 1, most_pairs);
       left > 0; --left) {
    run_untimed_batch(pair, gated);
  }
  // Here a fault may also need launches that follow as closely as they do once the launching code
  // is in the caches, so the batches are whole.
  constexpr int whole_batches = 3;
  for (int batch = 0; batch < whole_batches && batch_launches_ > pair; ++batch) {
    run_untimed_batch(batch_launches_, gated);
  }
}

void Verification::run_untimed_batch(std::int64_t launches, bool gated) {
  verifier_->prepare({Inputs::few_changed, Spoil::all_plausible, ++draw_});
  start_trial();
  stopwatch_.time(
      [&] {
        for (std::int64_t launch = 1; launch < launches; ++launch) {
          verifier_->launch_leaving_work(work_.launch);
        }
        work_.launch();
      },
      gated);
  launches_ += launches - 1;
  if (const Mismatch mismatch = check_results(1)) {
    fail(launches, "untimed, back to back", *mismatch);
  }
}

Mismatch Verification::launch_and_check() {
  start_trial();
  work_.launch();
  return check_results(1);
}

void Verification::start_trial() const {
  throw_if_interrupted();
  if (work_.reset) {
    work_.reset();
  }
}

Mismatch Verification::check_results(std::int64_t launches) {
  launches_ += launches;
  checked_in_a_row_ = launches == 1 ? checked_in_a_row_ + 1 : 0;
  return verifier_ != nullptr ? verifier_->check_results(launches) : std::nullopt;
}

Mismatch Verification::check_time(double seconds) const {
  if (!(seconds > 0)) {
    return std::nullopt; // the timer has failed, and the sample is left out
  }
  if (seconds < work_.least_seconds) {
    return fmt::format("it returned early: after {}, where {} were asked for",
                       human_seconds(seconds), human_seconds(work_.least_seconds));
  }
  if (seconds <= work_.impossible_seconds) {
    return fmt::format("it cannot have done all of its work in {}: the device needs more than {}",
                       human_seconds(seconds), human_seconds(work_.impossible_seconds));
  }
  return work_.is_users_own ? std::nullopt : exceeds_peak(work_, device_, seconds);
}

void Verification::check_inputs() {
  const std::int64_t first = std::exchange(inputs_checked_after_, launches_) + 1;
  if (verifier_ == nullptr || first > launches_) {
    return;
  }
  if (const Mismatch mismatch = verifier_->check_inputs()) {
    throw WrongResult("{}{}: {}", first < launches_ ? "one of " : "",
                      name_launches(first, launches_), *mismatch);
  }
}

void Verification::check_behaviour(const TimeOf& time_of) const {
  if (!enabled_ || !work_.check_behaviour) {
    return;
  }
  if (const Mismatch mismatch = work_.check_behaviour(time_of)) {
    throw WrongResult("checks after launch {}: {}", launches_, *mismatch);
  }
}

void Verification::fail(std::int64_t launches, std::string_view role, const std::string& fault) {
  // A damaged input makes the results wrong too, and is then the more useful thing to know.
  const Mismatch cause = verifier_ != nullptr ? verifier_->check_inputs() : std::nullopt;
  throw WrongResult("{} ({}): {}{}", name_launches(launches_ - launches + 1, launches_), role,
                    fault, cause && cause != fault ? "; " + *cause : "");
}

} // namespace gbench
