#pragma once

#include "gbench/device.hpp"

#include <string_view>

namespace gbench {

enum class Pipeline : std::uint8_t { vector, matrix };

/// Returns the compute capability of an NVIDIA architecture or target, such as 90 for sm_90a, or 0
/// for any other name.
int compute_capability(std::string_view architecture);

/// Returns the units times the operations per cycle times the nominal clock, for a value of `gbench
/// compute --dtype`. A multiply-add is two operations. The result is 0 if the architecture's rate
/// is unknown.
double peak_operations(const DeviceInfo& device, Pipeline pipeline, std::string_view type);

} // namespace gbench
