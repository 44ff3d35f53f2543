#pragma once

#include "gbench/device.hpp"

namespace gbench::suite {

inline const Names names{"quick", "full", "stencils"};

/// A command of a suite.
struct Entry {
  /// The path of a benchmark, or of a group, which stands for every benchmark below it.
  std::string path;
  std::string options;
};

/// Returns the suite's commands for one device, sized to its caches and free memory.
std::vector<Entry> entries(const std::string& name, const DeviceInfo& device);

} // namespace gbench::suite
