#pragma once

// These functions ask the processor itself.

#include "gbench/device.hpp"

namespace gbench {

std::string processor_architecture();
std::set<Feature> processor_features();

/// Returns the calling core's clock over its nominal clock, found in `length` times a few
/// microseconds. The result is NaN without Feature::known_clock.
double core_clock_share(int length = 1);

/// Measures the nominal clock to 10 MHz, which takes a millisecond. Returns 0 without
/// Feature::known_clock.
double nominal_clock_hertz();

} // namespace gbench
