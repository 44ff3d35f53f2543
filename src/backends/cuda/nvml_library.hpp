#pragma once

// Loading NVML, and finding a GPU in it.

#include "base/shared_library.hpp"
#include "gbench/device.hpp"

#include <nvml.h>

namespace gbench::cuda {

/// Throws PointFailure if it is not installed.
const SharedLibrary& nvml();

/// Waits until NVML has started, and gives the result.
nvmlReturn_t nvml_state();

/// `find` throws PointFailure where an older driver lacks the function.
template <class Find, class... Arguments>
nvmlReturn_t call_if_present(const Find& find, Arguments... arguments) {
  try {
    return find()(arguments...);
  } catch (const PointFailure&) {
    return NVML_ERROR_FUNCTION_NOT_FOUND;
  }
}

struct NvmlGpu {
  /// Why the handles are null, if they are.
  nvmlReturn_t result = NVML_SUCCESS;
  /// The handle of the GPU, or of the MIG instance.
  nvmlDevice_t instance = nullptr;
  /// The handle of the whole GPU, which has the sensors and the links.
  nvmlDevice_t whole = nullptr;
};

/// Finds the GPU by its UUID, or else by its PCI address. NVML's indices differ from CUDA's.
NvmlGpu find_in_nvml(const DeviceInfo& gpu);

/// The numbers of NVML_FI_DEV_ values, of which an older toolkit's header names only some.
enum class NvmlField : std::uint8_t {
  nvlink_speed_mbps_common = 90,
  nvlink_get_speed = 164,
  power_instant = 186,
  get_gpu_recovery_action = 230,
};

/// `scope` chooses among several, such as a GPU's links.
std::optional<double> read_field(nvmlDevice_t gpu, NvmlField field, unsigned scope = 0);

/// Gives nothing where NVML does not say.
std::optional<std::vector<nvmlProcessInfo_t>> compute_processes(nvmlDevice_t instance);

} // namespace gbench::cuda

#define NVML_CALL(function, ...)                                                                   \
  ::gbench::cuda::call_if_present(                                                                 \
      [] { return GBENCH_SYMBOL(::gbench::cuda::nvml(), function); } __VA_OPT__(, ) __VA_ARGS__)
