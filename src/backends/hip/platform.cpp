#include "backends/hip/platform.hpp"

#include "backends/compile/elf.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace gbench::hip {
namespace {

/// HIP reports L2 but not the Infinity Cache behind it, which cold samples must sweep too. These
/// are the largest of each family.
std::uint64_t infinity_cache_bytes(const std::string& architecture) {
  for (const auto& [family, mebibytes] : {std::pair{"gfx94", 256U},
                                          {"gfx95", 256U},
                                          {"gfx103", 128U},
                                          {"gfx110", 96U},
                                          {"gfx120", 64U}}) {
    if (architecture.starts_with(family)) {
      return std::uint64_t{mebibytes} << 20U;
    }
  }
  return 0;
}

double wall_clock_hertz([[maybe_unused]] int id) {
#if HIP_VERSION_MAJOR >= 6
  // Some cards give an error or 0. The rate is then measured against the host's clock.
  int kilohertz = 0;
  (void)HIP_FUNCTION(hipDeviceGetAttribute)(&kilohertz, hipDeviceAttributeWallClockRate, id);
  return 1e3 * kilohertz;
#else
  return 0;
#endif
}

} // namespace

void complete_description(DeviceInfo& device, const hipDeviceProp_t& properties) {
  // Code for plain gfx90a runs in every mode of gfx90a:sramecc+:xnack-.
  device.architecture = split(properties.gcnArchName, ':').front();
  device.name = device.name.empty() ? "AMD " + device.architecture : device.name;
  device.last_level_cache_bytes =
      std::max(device.last_level_cache_bytes, infinity_cache_bytes(device.architecture));
  device.features.insert(Feature::launch_events);
  device.wall_clock_hertz = wall_clock_hertz(device.id);
  // The clock and width that HIP reports give the peak only for HBM2, up to CDNA 2. HBM3 and GDDR6
  // transfer more often a cycle, and a wrong peak is worse than none.
  if (!device.architecture.starts_with("gfx90")) {
    device.peak_bytes_per_second = 0;
  }
}

Names target_flags(const std::string& architecture) {
  return {(HIP_VERSION_MAJOR < 6 ? "--gpu-architecture=" : "--offload-arch=") + architecture,
          "-O3"};
}

std::string function_in_variable(std::string_view code, const std::string& variable) {
  return elf::function_in_variable(elf::file_within(code), variable);
}

void launch_with_events(hipFunction_t function, hipStream_t stream, const Shape& shape,
                        void** buffer, hipEvent_t start, hipEvent_t stop) {
  // hip_ext.h needs a HIP compiler. Before ROCm 6 it gave this function C++ linkage.
  using Launch = hipError_t (*)(hipFunction_t, std::uint32_t, std::uint32_t, std::uint32_t,
                                std::uint32_t, std::uint32_t, std::uint32_t, std::size_t,
                                hipStream_t, void**, void**, hipEvent_t, hipEvent_t, std::uint32_t);
  static const auto launch = runtime_library().symbol<Launch>(
      HIP_VERSION_MAJOR >= 6
          ? "hipExtModuleLaunchKernel"
          : "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_"
            "tPPvS4_P11ihipEvent_tS6_j");
  const auto threads = [&](std::size_t axis) { return shape.grid.at(axis) * shape.block.at(axis); };
  check(launch(function, threads(0), threads(1), threads(2), shape.block[0], shape.block[1],
               shape.block[2], shape.shared_bytes, stream, nullptr, buffer, start, stop, 0),
        "hipExtModuleLaunchKernel");
}

} // namespace gbench::hip
