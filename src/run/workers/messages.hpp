#pragma once

// gbench and its workers exchange these messages. The parent gives one order at a time, and a
// worker does nothing between its last reply and the next order.

#include "backends/compile/images.hpp"
#include "backends/compile/kernel_cache.hpp"
#include "backends/gpu/health.hpp"
#include "backends/warning.hpp"
#include "gbench/benchmark.hpp"

#include <limits>
#include <variant>

namespace gbench {

/// A point by the names of its options, since their addresses differ from process to process.
using NamedPoint = std::vector<std::pair<std::string, Value>>;

NamedPoint named(const Point& point);
/// Throws PointFailure for an option that is not among the parameters.
Point point_of(const NamedPoint& values, const Parameters& parameters);

namespace order {

/// The reply is reply::Devices.
struct ListDevices {
  std::string backend;
};

/// The reply is reply::Opened.
struct Open {
  std::string backend;
  int id = 0;
};

/// Both ask NVML, and open no context. The replies are reply::ListedGpus and GpuHealth.
struct ListGpus {};
struct ReadHealth {
  DeviceInfo device;
};

/// The reply is Compiled.
struct Compile {
  std::string backend;
  /// Only the options of the device and its compiler are read.
  NamedPoint point;
  Program program;
  std::string source;
};

/// Allocates and fills a point's data. The reply is reply::Ready.
struct SetUp {
  struct PlannedCase {
    std::string name;
    NamedPoint point;
    std::string metric;
  };

  std::string benchmark;
  /// The value of Benchmark::file. Its content is among `files`.
  std::string benchmark_file;
  DeviceInfo device;
  NamedPoint point;
  std::uint64_t memory_bytes = 0;
  std::vector<PlannedCase> cases;
  Images images;
  /// The point's input files that the parent has read, by path.
  std::map<std::string, std::string> files;
  bool quiet = false;
};

/// Samples and verifies one case of the point that is set up. The reply is reply::Measured. A
/// burn sends reply::Interval for each of its rows but the last.
struct Measure {
  std::size_t position = 0;
  /// reply::Alive is sent at the first sample after each such interval.
  double heartbeat_seconds = 1;
  bool keeps_samples = false;
  /// The worker sends reply::AtBarrier before its first sample, and again after its last.
  bool together = false;
  /// The workers that have a context on the device, this one included.
  std::size_t own_contexts = 1;
  /// These three shorten a trial of --tune, which has no batches and no counters.
  bool is_trial = false;
  double timeout = std::numeric_limits<double>::infinity();
  double give_up_above = std::numeric_limits<double>::infinity();
};

/// Ends the wait at a barrier.
struct Proceed {};

/// The replies are reply::Text for each piece of Case::save, and then reply::Done.
struct Save {
  std::size_t position = 0;
};

/// Frees the point's data. The reply is reply::Done.
struct Release {};

} // namespace order

namespace reply {

struct Devices {
  std::vector<DeviceInfo> list;
};

struct Opened {
  std::uint64_t free_memory_bytes = 0;
};

struct Ready {
  /// Case::waiting_seconds of each case.
  std::vector<double> waiting_seconds;
};

struct Measured {
  /// The status and the results.
  std::map<std::string, Value> cells;
  std::vector<double> samples;
  Warnings warnings;
};

struct Interval {
  Measured measured;
};

struct ListedGpus {
  std::vector<ListedGpu> list;
};

struct Text {
  std::string text;
};

struct Alive {};
struct AtBarrier {};
struct Done {};

/// A worker may answer any order with this.
struct Failure {
  std::string reason;
  /// The worker has died, has hung, or has a GPU that fails every call.
  bool ends_worker = false;
  /// The user's input is at fault, in a way that shows only at run time.
  bool is_usage_error = false;
};

} // namespace reply

using Order =
    std::variant<order::ListDevices, order::Open, order::Compile, order::SetUp, order::Measure,
                 order::Proceed, order::Save, order::Release, order::ListGpus, order::ReadHealth>;
using Reply = std::variant<reply::Failure, reply::Devices, reply::Opened, Compiled, reply::Ready,
                           reply::Measured, reply::Text, reply::Alive, reply::AtBarrier,
                           reply::Done, reply::Interval, reply::ListedGpus, GpuHealth>;

std::string encode(const Order& order);
std::string encode(const Reply& reply);
/// Both throw std::exception for bytes that are no message.
Order decode_order(const std::string& bytes);
Reply decode_reply(const std::string& bytes);

} // namespace gbench
