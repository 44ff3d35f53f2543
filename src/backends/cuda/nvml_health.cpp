// The readings that `gbench check` takes before and after its tests.

#include "backends/cuda/nvml.hpp"
#include "backends/cuda/nvml_library.hpp"
#include "base/files.hpp"

#include <array>
#include <map>

namespace gbench::cuda {
namespace {

/// Returns an empty text for an error that says nothing of the GPU, such as a reading that it does
/// not have.
std::string fault_of(nvmlReturn_t result) {
  switch (result) {
  case NVML_ERROR_GPU_IS_LOST:
    return "it has fallen off the bus";
  case NVML_ERROR_RESET_REQUIRED:
    return "it needs a reset";
  case NVML_ERROR_INSUFFICIENT_POWER:
    return "its power cables are not properly attached";
  case NVML_ERROR_IRQ_ISSUE:
    return "its interrupts do not arrive";
  default:
    return "";
  }
}

/// Returns an empty text for a reading that the GPU does not have, or that this user may not take.
std::string error_of(nvmlReturn_t result) {
  switch (result) {
  case NVML_ERROR_UNKNOWN:
    return "an unknown error";
  case NVML_ERROR_TIMEOUT:
    return "a time-out";
  case NVML_ERROR_CORRUPTED_INFOROM:
    return "a corrupted infoROM";
  case NVML_ERROR_LIB_RM_VERSION_MISMATCH:
    return "a library that does not match the driver";
  default:
    return "";
  }
}

std::string address_text(const nvmlPciInfo_t& pci) {
  return fmt::format("{:04x}:{:02x}:{:02x}.0", pci.domain, pci.bus, pci.device);
}

std::string describe_process(unsigned id) {
  std::array<char, 256> name{};
  if (NVML_CALL(nvmlSystemGetProcessName, id, name.data(), unsigned{name.size() - 1}) !=
          NVML_SUCCESS ||
      name.front() == '\0') {
    return fmt::format("pid {}", id);
  }
  return fmt::format("{} (pid {})", fs::path(name.data()).filename().string(), id);
}

class HealthReader {
public:
  explicit HealthReader(const NvmlGpu& gpu) : gpu_(gpu.whole) {
    if (!succeeds(gpu.result)) {
      health_.error = error_;
      return;
    }
    read_memory_errors();
    health_.error = error_;
    read_settings();
    read_nvlinks();
    read_recovery_action();
    if (const auto processes = compute_processes(gpu.instance)) {
      health_.lists_processes = true;
      for (const nvmlProcessInfo_t& process : *processes) {
        health_.processes.push_back(describe_process(process.pid));
      }
    }
  }

  [[nodiscard]] const GpuHealth& health() const { return health_; }

private:
  bool succeeds(nvmlReturn_t result) {
    health_.fault = health_.fault.empty() ? fault_of(result) : health_.fault;
    error_ = error_.empty() ? error_of(result) : error_;
    return result == NVML_SUCCESS;
  }

  std::int64_t uncorrectable_errors(nvmlEccCounterType_t since) {
    unsigned long long count = 0;
    return succeeds(NVML_CALL(nvmlDeviceGetTotalEccErrors, gpu_, NVML_MEMORY_ERROR_TYPE_UNCORRECTED,
                              since, &count))
               ? static_cast<std::int64_t>(count)
               : -1;
  }

  void read_memory_errors() {
    health_.ecc_errors = uncorrectable_errors(NVML_VOLATILE_ECC);
    health_.lifetime_ecc_errors = uncorrectable_errors(NVML_AGGREGATE_ECC);
    unsigned corrected = 0;
    unsigned uncorrected = 0;
    unsigned is_pending = 0;
    unsigned has_failed = 0;
    if (succeeds(NVML_CALL(nvmlDeviceGetRemappedRows, gpu_, &corrected, &uncorrected, &is_pending,
                           &has_failed))) {
      health_.remapped_rows = std::int64_t{corrected} + uncorrected;
      health_.is_remap_pending = is_pending != 0 ? 1 : 0;
      health_.has_remap_failed = has_failed != 0 ? 1 : 0;
    } else if (nvmlEnableState_t pages{};
               succeeds(NVML_CALL(nvmlDeviceGetRetiredPagesPendingStatus, gpu_, &pages))) {
      // Before Ampere, a GPU retires whole pages.
      health_.is_remap_pending = pages == NVML_FEATURE_ENABLED ? 1 : 0;
    }
  }

  void read_settings() {
    unsigned milliwatts = 0;
    if (succeeds(NVML_CALL(nvmlDeviceGetEnforcedPowerLimit, gpu_, &milliwatts))) {
      health_.power_limit_watts = milliwatts / 1e3;
    }
    if (succeeds(NVML_CALL(nvmlDeviceGetPowerManagementDefaultLimit, gpu_, &milliwatts))) {
      health_.default_power_limit_watts = milliwatts / 1e3;
    }
    nvmlComputeMode_t mode{};
    health_.is_exclusive = succeeds(NVML_CALL(nvmlDeviceGetComputeMode, gpu_, &mode)) &&
                           mode == NVML_COMPUTEMODE_EXCLUSIVE_PROCESS;
  }

  /// In a virtual machine, a switch has no address that the GPU could tell.
  std::string end_of(unsigned link) {
    nvmlIntNvLinkDeviceType_t type = NVML_NVLINK_DEVICE_TYPE_UNKNOWN;
    NVML_CALL(nvmlDeviceGetNvLinkRemoteDeviceType, gpu_, link, &type);
    if (type == NVML_NVLINK_DEVICE_TYPE_SWITCH) {
      return nvswitch;
    }
    nvmlPciInfo_t pci{};
    return succeeds(NVML_CALL(nvmlDeviceGetNvLinkRemotePciInfo, gpu_, link, &pci))
               ? address_text(pci)
               : "";
  }

  void read_nvlinks() {
    for (unsigned link = 0; link < NVML_NVLINK_MAX_LINKS; ++link) {
      nvmlEnableState_t state{};
      if (!succeeds(NVML_CALL(nvmlDeviceGetNvLinkState, gpu_, link, &state))) {
        continue;
      }
      health_.nvlinks = std::max<std::int64_t>(health_.nvlinks, 0) + 1;
      if (state != NVML_FEATURE_ENABLED) {
        continue;
      }
      health_.nvlink_ends.push_back(end_of(link));
      if (const std::optional<double> megabytes = read_speed(link)) {
        health_.nvlink_bytes_per_second = 1e6 * *megabytes;
      }
    }
  }

  /// Each generation of GPUs answers only one of the two.
  std::optional<double> read_speed(unsigned link) {
    const std::optional<double> own = read_field(gpu_, NvmlField::nvlink_get_speed, link);
    return own.value_or(0) > 0 ? own : read_field(gpu_, NvmlField::nvlink_speed_mbps_common);
  }

  void read_recovery_action() {
    static const std::map<double, std::string> actions{
        {2, "it needs a reboot of the node"},
        {3, "its traffic with its peers must be stopped, as after an NVLink error"}};
    const double action = read_field(gpu_, NvmlField::get_gpu_recovery_action).value_or(0);
    if (action != 0 && health_.fault.empty()) {
      health_.fault =
          actions.contains(action) ? actions.at(action) : fault_of(NVML_ERROR_RESET_REQUIRED);
    }
  }

  nvmlDevice_t gpu_;
  GpuHealth health_;
  std::string error_;
};

/// Gives nothing for a GPU that belongs to another job.
std::optional<ListedGpu> listed_gpu(unsigned index) {
  nvmlDevice_t gpu = nullptr;
  nvmlPciInfo_t pci{};
  std::array<char, NVML_DEVICE_UUID_V2_BUFFER_SIZE> uuid{};
  nvmlReturn_t result = NVML_CALL(nvmlDeviceGetHandleByIndex, index, &gpu);
  if (result == NVML_SUCCESS) {
    result = NVML_CALL(nvmlDeviceGetUUID, gpu, uuid.data(), unsigned{uuid.size()});
  }
  if (result == NVML_ERROR_NO_PERMISSION || result == NVML_ERROR_OPERATING_SYSTEM ||
      result == NVML_ERROR_FUNCTION_NOT_FOUND || result == NVML_ERROR_NOT_SUPPORTED) {
    return std::nullopt;
  }
  ListedGpu listed{.place = fmt::format("the one with NVML's index {}", index),
                   .uuid = uuid.data()};
  if (result != NVML_SUCCESS) {
    listed.fault = fault_of(result).empty()
                       ? fmt::format("NVML gives error {}", static_cast<int>(result))
                       : fault_of(result);
    return listed;
  }
  if (NVML_CALL(nvmlDeviceGetPciInfo, gpu, &pci) == NVML_SUCCESS) {
    listed.place = address_text(pci);
  }
  unsigned mode = 0;
  unsigned pending_mode = 0;
  listed.has_mig = NVML_CALL(nvmlDeviceGetMigMode, gpu, &mode, &pending_mode) == NVML_SUCCESS &&
                   mode == NVML_DEVICE_MIG_ENABLE;
  return listed;
}

} // namespace

GpuHealth read_health(const DeviceInfo& gpu) {
  return HealthReader(find_in_nvml(gpu)).health();
}

std::vector<ListedGpu> list_gpus() {
  unsigned count = 0;
  if (nvml_state() != NVML_SUCCESS || NVML_CALL(nvmlDeviceGetCount, &count) != NVML_SUCCESS) {
    return {};
  }
  std::vector<ListedGpu> gpus;
  for (unsigned index = 0; index < count; ++index) {
    if (std::optional<ListedGpu> gpu = listed_gpu(index)) {
      gpus.push_back(std::move(*gpu));
    }
  }
  return gpus;
}

} // namespace gbench::cuda
