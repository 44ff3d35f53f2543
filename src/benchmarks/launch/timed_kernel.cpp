#include "benchmarks/launch/timed_kernel.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gbench::launch {
namespace {

using Launch = std::function<void()>;

/// This is far longer than a barrier, a task or a launch takes by itself.
constexpr double short_wait = 25e-6;
/// A few percent of this are far more than any difference in overhead.
constexpr double long_wait = 300e-6;
/// A row's own wait is repeated only up to this length.
constexpr double longest_wait = 10e-3;
constexpr std::uint64_t launches_in_a_row = 32;
constexpr std::size_t fewest_rounds = 7;
constexpr std::size_t most_rounds = 40;

/// The seconds of one launch, in each round.
struct Times {
  Launch run;
  std::uint64_t launches;
  std::vector<double> sorted{};

  [[nodiscard]] double least() const { return sorted.front(); }
  [[nodiscard]] double median() const { return sorted[sorted.size() / 2]; }
};

class Checker {
public:
  Checker(const TimedKernel& kernel, const TimeOf& time_of) : kernel_(kernel), time_of_(time_of) {}

  /// Barriers and chained tasks wait one after another, so their waits must add up.
  [[nodiscard]] Mismatch check_waits_add_up() const {
    constexpr std::uint64_t few_repeats = 8;
    constexpr std::uint64_t many_repeats = 1000;
    for (std::uint64_t launch = 0; launch < launches_in_a_row; ++launch) {
      const std::uint64_t length =
          launch == 0 ? std::min(kernel_.repeats.value_or(1), many_repeats) : few_repeats;
      const std::uint64_t repeats = kernel_.repeats ? length : 1;
      const WaitArguments arguments{ticks_for(kernel_.device, short_wait), repeats, nullptr};
      const double seconds = time_of_([&] { kernel_.tested.timed({}, arguments); });
      const double least = short_wait * static_cast<double>(repeats);
      if (seconds > 0 && seconds < least) {
        return fmt::format("it returned early: after {}, where {} were asked for{}",
                           human_seconds(seconds), human_seconds(least),
                           repeats == 1 ? ""
                                        : fmt::format(" as {} waits, one after another", repeats));
      }
    }
    return std::nullopt;
  }

  /// The overheads can change after they were measured, so a difference must show every time.
  [[nodiscard]] Mismatch check_length(const Twins& built_in, double wait) const {
    constexpr int comparisons = 3;
    Mismatch mismatch = compare_length(built_in, wait);
    for (int made = 1; mismatch && made < comparisons; ++made) {
      mismatch = compare_length(built_in, wait);
    }
    return mismatch;
  }

  /// Equal overheads cancel, so a wait that is a little short cannot hide behind them.
  [[nodiscard]] Mismatch compare_length(const Twins& built_in, double wait) const {
    const auto launches = static_cast<std::uint64_t>(
        std::clamp(long_wait / wait, 1.0, static_cast<double>(launches_in_a_row)));
    const auto both_waiting = [&](double seconds) {
      const WaitArguments arguments{ticks_for(kernel_.device, seconds), 1, nullptr};
      return std::vector{times_of(kernel_.tested.timed, arguments, launches),
                         times_of(built_in.timed, arguments, launches)};
    };
    std::vector<Times> idle = both_waiting(0);
    take_rounds(idle, [] { return false; });
    const double more_overhead = idle[0].median() - idle[1].median();

    std::vector<Times> waiting = both_waiting(wait);
    const Times& tested = waiting[0];
    const Times& own = waiting[1];
    // A wait cannot end early by chance, but any loop ends a little late.
    const double shortfall = (0.01 * wait) + 60e-9 + std::max(-more_overhead, 0.0);
    const double excess = (0.03 * wait) + 1e-6 + std::max(more_overhead, 0.0);
    const bool differs = take_rounds(waiting, [&] {
      return tested.median() < own.least() - shortfall || tested.least() > own.median() + excess;
    });
    if (!differs) {
      return std::nullopt;
    }
    const double difference = tested.median() - own.median();
    return fmt::format("a wait of {} is {} too {}: the launch takes {}, and gbench's own takes {}",
                       human_seconds(wait), human_seconds(std::abs(difference)),
                       difference < 0 ? "short" : "long", human_seconds(tested.median()),
                       human_seconds(own.median()));
  }

  [[nodiscard]] Mismatch check_team(const TeamProbe& probe) const {
    const auto always_uses_team = [&](const Kernel& entry, double seconds, u64* counter) {
      const WaitArguments arguments{ticks_for(kernel_.device, seconds), 1, counter};
      for (std::uint64_t launch = 0; launch < launches_in_a_row; ++launch) {
        if (!probe.may_use_whole_team([&] { entry({}, arguments); })) {
          return false;
        }
      }
      return true;
    };
    // A kernel may have threads of its own, but then so does its twin.
    if (always_uses_team(kernel_.tested.timed, std::min(kernel_.seconds, short_wait), nullptr) ||
        !always_uses_team(kernel_.tested.counted, 0, counter())) {
      return std::nullopt;
    }
    return "the timed kernel ran without the team's last thread, unlike its counting twin";
  }

  /// This checks barriers and tasks. The twin has counted, and so does all of the work. A kernel
  /// that is faster than the built-in one by right has a twin that is faster too.
  [[nodiscard]] Mismatch check_against_twin(const Twins& built_in) const {
    constexpr double least_share = 0.6;
    constexpr std::uint64_t many_repeats = 64;
    const WaitArguments idle{0, many_repeats, nullptr};
    const WaitArguments counting{0, many_repeats, counter()};
    std::vector all{times_of(kernel_.tested.timed, idle, 1), times_of(built_in.timed, idle, 1),
                    times_of(kernel_.tested.counted, counting, 1),
                    times_of(built_in.counted, counting, 1)};
    const bool is_too_fast = take_rounds(all, [&] {
      const double twins_share = std::min(all[2].median() / all[3].median(), 1.0);
      return all[0].median() < least_share * twins_share * all[1].least();
    });
    if (!is_too_fast) {
      return std::nullopt;
    }
    return fmt::format("the timed kernel skips work that its counting twin does: they take {} and "
                       "{}, where gbench's own take {} and {}",
                       human_seconds(all[0].median()), human_seconds(all[2].median()),
                       human_seconds(all[1].median()), human_seconds(all[3].median()));
  }

private:
  [[nodiscard]] u64* counter() const { return reinterpret_cast<u64*>(kernel_.counter.get()); }

  /// On a GPU the launches form a graph, so that the host's pace does not show.
  [[nodiscard]] Times times_of(const Kernel& kernel, const WaitArguments& arguments,
                               std::uint64_t launches) const {
    const Launch all = [=] {
      // The address of the arguments can cost a CPU's team one more transfer between cores. On the
      // stack, it is the same for all the kernels that are compared.
      const WaitArguments on_stack = arguments;
      for (std::uint64_t launch = 0; launch < launches; ++launch) {
        kernel({}, on_stack);
      }
    };
    const bool on_gpu = kernel_.device.info().kind == DeviceKind::gpu;
    Times times{on_gpu ? kernel_.device.record_graph(all) : all, launches};
    time_of_(times.run);
    return times;
  }

  /// Times all of them in turn, for as long as `is_suspect` holds. Returns whether it still held
  /// after the last round.
  bool take_rounds(std::vector<Times>& all, const std::function<bool()>& is_suspect) const {
    for (std::size_t round = 1; round <= most_rounds; ++round) {
      for (std::size_t turn = 0; turn < all.size(); ++turn) {
        Times& times = all[(round + turn) % all.size()];
        const double seconds = time_of_(times.run) / static_cast<double>(times.launches);
        times.sorted.insert(std::ranges::upper_bound(times.sorted, seconds), seconds);
      }
      if (round >= fewest_rounds && !is_suspect()) {
        return false;
      }
    }
    return true;
  }

  const TimedKernel& kernel_;
  const TimeOf& time_of_;
};

} // namespace

u64 ticks_for(Device& device, double seconds) {
  // The product may lie a rounding error above a whole number of ticks.
  constexpr double slack = 1e-6;
  return seconds > 0 ? static_cast<u64>(std::ceil((seconds * device.wall_clock_rate()) - slack))
                     : 0;
}

Mismatch check_timed_kernel(const TimedKernel& kernel, const TimeOf& time_of) {
  const Checker checker(kernel, time_of);
  Mismatch mismatch = checker.check_waits_add_up();
  if (!kernel.built_in) {
    return mismatch;
  }
  if (kernel.seconds > 0) {
    for (const double wait : {std::min(kernel.seconds, longest_wait), long_wait}) {
      mismatch = mismatch ? mismatch : checker.check_length(*kernel.built_in, wait);
    }
  }
  if (!mismatch && kernel.team_probe) {
    mismatch = checker.check_team(*kernel.team_probe);
  }
  if (!mismatch && kernel.repeats) {
    mismatch = checker.check_against_twin(*kernel.built_in);
  }
  return mismatch;
}

} // namespace gbench::launch
