#pragma once

// Matches what to compile for with the GPU, its driver and the machine's toolkits.

#include "backends/cuda/nvrtc.hpp"
#include "gbench/device.hpp"

namespace gbench::cuda {

/// A target is a name such as sm_90, sm_90a or compute_80.
struct Target {
  bool ptx = false;
  int capability = 0;
  std::string suffix;

  [[nodiscard]] std::string name() const;
};

/// Throws InvalidPoint unless some NVRTC compiles for it.
Target known_target(const std::string& architecture);

/// Returns the target whose code runs on the device, for what the user typed, which may be nothing.
/// Throws InvalidPoint if there is none.
Target runnable_target(const std::string& typed, const DeviceInfo& device);

/// Returns the first NVRTC that knows the target, and whose code the driver takes. Throws
/// InvalidPoint.
const Nvrtc& nvrtc_for(const Target& target);

/// Throws InvalidPoint if the driver cannot load what a compiler of that release makes.
void check_driver_takes(Release release, bool ptx, const std::string& compiler);

} // namespace gbench::cuda
