// Stands in for the HIP back end's knowledge of AMD's hardware.

#include "backends/hip/platform.hpp"

#include <fmt/core.h>

namespace gbench::hip {

void complete_description(DeviceInfo& device, const hipDeviceProp_t& properties) {
  // The wall clock's rate stays unknown, as on ROCm 5, so that its calibration runs on hardware.
  device.architecture = fmt::format("sm_{}{}", properties.major, properties.minor);
  device.features.insert(Feature::ptx);
  device.max_shared_bytes = amd_shared_bytes;
  if (properties.major >= 9) {
    device.features.insert(Feature::bulk_prefetch);
  }
}

Names target_flags(const std::string& architecture) {
  return {"-arch=compute" + architecture.substr(2), "--device-int128", "-default-device",
          "-I" GBENCH_CUDA_HEADERS};
}

/// Here the code is PTX, which defines the variable as text.
std::string function_in_variable(std::string_view code, const std::string& variable) {
  const std::string definition = variable + " = ";
  const std::size_t start = code.find(definition);
  if (start == std::string_view::npos) {
    return "";
  }
  code.remove_prefix(start + definition.size());
  return std::string(code.substr(0, code.find(';')));
}

void launch_with_events(hipFunction_t /*function*/, hipStream_t /*stream*/, const Shape& /*shape*/,
                        void** /*buffer*/, hipEvent_t /*start*/, hipEvent_t /*stop*/) {
  check(hipErrorNotSupported, "hipExtModuleLaunchKernel");
}

} // namespace gbench::hip
