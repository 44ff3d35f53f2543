#pragma once

#include "results/json.hpp"
#include "run/job.hpp"

#include <map>
#include <set>

namespace gbench {

/// The devices and compilers that a run uses.
struct Inventory {
  std::map<std::pair<std::string, int>, DeviceInfo> devices;
  /// For each compiler's name, this has a function that asks for its version, which starts a
  /// process.
  std::map<std::string, std::function<std::string()>> compilers;

  void add(const Benchmark& benchmark, const CheckedPoint& checked);
};

/// Returns what JSON output records beside the rows.
Context run_context(const Names& command_line, const Inventory& inventory, Machine& machine);

} // namespace gbench
