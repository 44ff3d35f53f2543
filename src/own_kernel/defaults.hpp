#pragma once

#include "own_kernel/instance.hpp"

namespace gbench::own {

/// Gives the point's unset options their values: a formula's, or for tuning options the first
/// combination that is valid. Unsets those that the rival has no use for. Throws InvalidPoint.
Instance choose_options(const KernelFile& file, const Rival& rival, Point& point,
                        const DeviceInfo& device);

/// Returns the point with the first valid tuning, so that all tunings share one reference.
Point point_for_reference(const KernelFile& file, const Point& point);

} // namespace gbench::own
