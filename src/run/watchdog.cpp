#include "run/watchdog.hpp"

#include "base/console.hpp"
#include "base/crashes.hpp"
#include "base/signals.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <cstdlib>

namespace gbench {

Watchdog::Watchdog(std::optional<double> hang_seconds, std::function<void()> finish)
    : hang_seconds_(hang_seconds), finish_(std::move(finish)), thread_([this] { patrol(); }) {}

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  stop_waiting_for_crash();
  thread_.join();
}

void Watchdog::watch(const std::function<void()>& work, double patience, const Rescue& rescue) {
  set_watch(&rescue, patience);
  try {
    const CrashTrap trap;
    work();
  } catch (...) {
    set_watch(nullptr, 0);
    throw;
  }
  set_watch(nullptr, 0);
}

void Watchdog::set_watch(const Rescue* rescue, double patience) {
  const std::scoped_lock lock(mutex_);
  rescue_ = rescue;
  patience_ = patience;
  note_progress();
}

void Watchdog::patrol() {
  // Rounds are counted, and no clock is read, so a job that was suspended has not hung.
  const double round = std::min(hang_seconds_.value_or(4) / 4, 1.0);
  constexpr double patience_after_signal = 1;
  std::uint64_t seen = 0;
  double stalled = 0;
  double since_signal = 0;
  for (;;) {
    const std::string crash = wait_for_crash(round);
    const std::scoped_lock lock(mutex_);
    if (is_stopping_) {
      return;
    }
    const std::uint64_t progress = progress_;
    stalled = std::exchange(seen, progress) == progress ? stalled + round : 0;
    since_signal += interrupted() ? round : 0;
    if (rescue_ == nullptr) {
      continue;
    }
    if (!crash.empty()) {
      end_run("the kernel crashed: " + crash);
    }
    if (since_signal > patience_after_signal) {
      end_run("");
    }
    if (stalled >= patience_) {
      end_run(fmt::format("the kernel has not returned after {:.3g} s; if it needs longer, raise "
                          "--hang-timeout",
                          patience_));
    }
  }
}

/// Without a reason, the run ends for the signal that it received.
void Watchdog::end_run(const std::string& reason) const {
  std::string last_words;
  for (const auto& step : std::initializer_list<std::function<void()>>{
           [&] { last_words = reason.empty() ? "" : (*rescue_)(reason); }, finish_}) {
    try {
      step();
    } catch (const std::exception& error) {
      console::error(error.what());
    }
  }
  if (!last_words.empty()) {
    console::error(last_words);
  }
  // Destructors would wait for the kernel, or free what it still uses.
  std::_Exit(reason.empty() ? report_interruption() : exit_code::failure);
}

} // namespace gbench
