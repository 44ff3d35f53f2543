#pragma once

#include "gbench/device.hpp"
#include "gbench/point.hpp"
#include "gbench/program.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace gbench {

/// What one row is about, and the options that it runs with.
struct PlannedCase {
  std::string name;
  Point point;
};

/// A valid point with its unset options chosen.
struct Plan {
  Point point;
  std::uint64_t memory_bytes = 0;
  std::vector<PlannedCase> cases{};
};

/// What a verifier found: nothing, or the count, first index, expected and actual value.
using Mismatch = std::optional<std::string>;

/// Work that is ready to be timed. To verify it the engine calls poison, launch and check in turn,
/// so the launch that is checked is the launch that is timed.
struct Case {
  std::function<void()> launch;
  /// Untimed, before each sample. May be empty.
  std::function<void()> reset{};
  std::function<void()> poison{};
  std::function<Mismatch()> check{};
  /// Compulsory traffic: each needed input once, each output once.
  std::uint64_t bytes = 0;
  /// Distinct bytes touched, which decides `in-cache`.
  std::uint64_t footprint = 0;
};

/// Statistics of a case's samples, in seconds.
struct Summary {
  double best = 0;
  double median = 0;
  double mean = 0;
  double worst = 0;
  /// The relative standard deviation; NaN for one sample.
  double noise = 0;
  std::int64_t count = 0;
};

enum class Unit : std::uint8_t { none, seconds, fraction, percent, rate, bytes };

/// A result column that only some benchmarks have.
struct ExtraColumn {
  std::string name;
  Unit unit = Unit::none;
  std::function<Value(const Point&, const Summary&, double timer_step)> value;
};

enum class Cache : std::uint8_t { cold, warm };
enum class Headline : std::uint8_t { median, best };
enum class RateUnit : std::uint8_t { gigabytes, megabytes };

/// Everything that gbench knows about a benchmark. Options, help and columns follow from it.
struct Benchmark {
  /// The words after `gbench`.
  std::string path;
  std::string summary;
  /// For the help: how `bytes` is counted.
  std::string traffic{};
  /// For the help: options to put after the path.
  std::string example;
  DeviceKind device = DeviceKind::cpu;
  Code code = Code::kernels;
  /// Taken when the path stops before the implementation.
  bool fastest = false;
  Cache cache = Cache::cold;
  Headline headline = Headline::median;
  RateUnit rate_unit = RateUnit::gigabytes;
  Parameters parameters{};
  std::vector<ExtraColumn> columns{};

  /// The rows of a point, valid or not.
  std::function<Names(const Point&)> names{};
  /// Cheap, since a whole sweep is checked before it runs. Throws InvalidPoint.
  std::function<Plan(Point, const DeviceInfo&)> check{};
  /// Every program that prepare will load.
  std::function<std::vector<Program>(const Plan&)> programs{};
  /// One case for each of the plan's, in order.
  std::function<std::vector<Case>(const Plan&, Device&)> prepare{};
};

} // namespace gbench
