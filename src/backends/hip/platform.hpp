#pragma once

// This file holds what the HIP back end knows about AMD's hardware. The tests' build for NVIDIA
// replaces it.

#include "backends/hip/api.hpp"
#include "gbench/device.hpp"

namespace gbench::hip {

/// Fills in the architecture, and whatever the common properties leave open.
void complete_description(DeviceInfo& device, const hipDeviceProp_t& properties);

/// Returns the flags that make hiprtc compile for the architecture.
Names target_flags(const std::string& architecture);

/// Returns the name of the function that a variable in hiprtc's output points to, or "".
std::string function_in_variable(std::string_view code, const std::string& variable);

/// Launches with the events of the dispatch itself. Either may be null.
void launch_with_events(hipFunction_t function, hipStream_t stream, const Shape& shape,
                        void** buffer, hipEvent_t start, hipEvent_t stop);

} // namespace gbench::hip
