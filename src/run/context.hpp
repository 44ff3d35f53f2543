#pragma once

#include "results/json.hpp"
#include "run/job.hpp"

#include <map>
#include <set>

namespace gbench {

/// The devices and compilers that a run uses.
struct Equipment {
  std::map<std::pair<std::string, int>, DeviceInfo> devices;
  /// By name, a way to ask each for its version, which starts a process.
  std::map<std::string, std::function<std::string()>> compilers;

  void add(const Benchmark& benchmark, const CheckedPoint& checked);
};

/// What JSON output records beside the rows.
Context run_context(const Names& command_line, const Equipment& equipment, Machine& machine);

} // namespace gbench
