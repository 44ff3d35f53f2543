#pragma once

// Limits that come from other nodes.

#include "check/limits.hpp"
#include "check/record.hpp"

namespace gbench::check {

/// Derives limits from nodes that are known to be good. A limit is the figure's median, less
/// `threshold` and the nodes' spread. Throws UsageError if one of them is incomplete or wrong, or
/// if none has a figure.
ModelLimits baseline_limits(const std::vector<NodeRecord>& good, double threshold);

/// Derives limits in the same way from nodes that are judged together, where at least three have
/// the figure. A figure that depends on the host only warns, since a fleet may have several kinds
/// of host.
ModelLimits fleet_limits(const std::vector<NodeRecord>& fleet, double threshold);

} // namespace gbench::check
