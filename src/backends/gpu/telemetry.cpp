#include "backends/gpu/telemetry.hpp"

#include "gbench/errors.hpp"
#include "gbench/throttling.hpp"
#include "measure/stopwatch.hpp"

#include <algorithm>
#include <cmath>
#include <condition_variable>

namespace gbench {

struct TimedReading {
  double time = 0;
  SensorReading values{};
};

namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds between_readings{0.02};
constexpr Seconds longest_reading{5};
/// The driver renews the power ten times a second, so an earlier reading is of what ran before.
constexpr double sensor_delay = 0.1;
/// The moment of a step in the energy counter is known to within one reading.
constexpr double shortest_count = 0.3;

/// Returns the mean power between the first step of the energy counter and the last.
double counted_watts(const std::vector<TimedReading>& readings) {
  std::vector<const TimedReading*> steps;
  for (std::size_t index = 1; index < readings.size(); ++index) {
    if (readings[index].values.joules > readings[index - 1].values.joules) {
      steps.push_back(&readings[index]);
    }
  }
  const double seconds = steps.empty() ? 0 : steps.back()->time - steps.front()->time;
  return seconds < shortest_count
             ? NAN
             : (steps.back()->values.joules - steps.front()->values.joules) / seconds;
}

TelemetrySummary summary_of(const std::vector<TimedReading>& readings, double start, double end) {
  TelemetrySummary summary{.counted_watts = counted_watts(readings)};
  double watts = 0;
  double count = 0;
  for (const auto& [time, values] : readings) {
    if (time >= start + sensor_delay && time <= end && !std::isnan(values.watts)) {
      watts += values.watts;
      ++count;
    }
    summary.highest_celsius = std::fmax(summary.highest_celsius, values.celsius);
    if (values.throttle_reasons) {
      std::set<std::string> seen = summary.throttle_reasons.value_or(std::set<std::string>{});
      seen.insert(values.throttle_reasons->begin(), values.throttle_reasons->end());
      summary.throttle_reasons = std::move(seen);
    }
  }
  summary.watts = watts / count;
  return summary;
}

} // namespace

struct Telemetry::State {
  const double start = host_seconds();
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<TimedReading> readings;
  double latest_answer = start;
  bool awaits_confirmation = false;
  bool should_stop = false;
  bool has_stopped = false;

  void read_until_stopped(const Sensors& sensors) {
    bool had_slowdown = false;
    std::unique_lock lock(mutex);
    while (!should_stop) {
      lock.unlock();
      SensorReading values = sensors();
      lock.lock();
      // The driver also reports this one for a moment whenever the clock changes.
      Names none;
      Names& reasons = values.throttle_reasons ? *values.throttle_reasons : none;
      const bool has_slowdown = std::ranges::count(reasons, throttling::hardware) > 0;
      awaits_confirmation = has_slowdown && !had_slowdown;
      had_slowdown = has_slowdown;
      if (awaits_confirmation) {
        std::erase(reasons, throttling::hardware);
      }
      latest_answer = host_seconds();
      readings.push_back({latest_answer, std::move(values)});
      changed.notify_all();
      changed.wait_for(lock, between_readings, [&] { return should_stop; });
    }
    has_stopped = true;
    changed.notify_all();
  }

  [[nodiscard]] Seconds time_left() const {
    return longest_reading - Seconds(host_seconds() - latest_answer);
  }
};

Telemetry::Telemetry(Sensors sensors)
    : state_(std::make_shared<State>()), thread_([state = state_, sensors = std::move(sensors)] {
        state->read_until_stopped(sensors);
      }) {}

Telemetry::~Telemetry() {
  std::unique_lock lock(state_->mutex);
  state_->should_stop = true;
  state_->changed.notify_all();
  const bool has_stopped =
      state_->changed.wait_for(lock, state_->time_left(), [&] { return state_->has_stopped; });
  lock.unlock();
  has_stopped ? thread_.join() : thread_.detach();
}

TelemetrySummary Telemetry::take() {
  const double end = host_seconds();
  std::unique_lock lock(state_->mutex);
  // A job that was suspended has not hung, so the thread gets a last chance to answer.
  const auto has_answered = [&] {
    return !state_->readings.empty() && !state_->awaits_confirmation &&
           state_->time_left().count() > 0;
  };
  if (!state_->changed.wait_for(lock, std::max(state_->time_left(), Seconds(1)), has_answered)) {
    throw PointFailure("NVML has not answered for {} s", longest_reading.count());
  }
  return summary_of(std::exchange(state_->readings, {}), state_->start, end);
}

} // namespace gbench
