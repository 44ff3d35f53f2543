#include "backends/gpu/gpu_conditions.hpp"

#include "backends/cpu/host_memory.hpp"
#include "backends/cuda/nvml.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>

namespace gbench {
namespace {

struct HarmfulVariable {
  bool is_for_hip;
  const char* name;
  const char* effect;
  /// The value at which the variable has no effect, if there is one.
  std::optional<long> harmless;
};

constexpr const char* serialises = "makes every launch wait for its kernel";
constexpr const char* masks = "leaves kernels only a part of the GPU";

const std::array<HarmfulVariable, 7> harmful_variables{{
    {false, "CUDA_LAUNCH_BLOCKING", serialises, 0},
    {false, "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", masks, 100},
    {true, "HIP_LAUNCH_BLOCKING", serialises, 0},
    {true, "AMD_SERIALIZE_KERNEL", serialises, 0},
    {true, "AMD_LOG_LEVEL", "makes the runtime log its calls", 0},
    {true, "HSA_CU_MASK", masks, std::nullopt},
    {true, "ROC_GLOBAL_CU_MASK", masks, std::nullopt},
}};

/// This also finds a process that another container hides from NVML.
bool had_memory_in_use(const DeviceInfo& gpu, std::size_t own_contexts) {
  // This is more than one context takes.
  constexpr std::uint64_t context_bytes = std::uint64_t{1} << 30U;
  return gpu.kind == DeviceKind::gpu && !shares_host_memory(gpu) && gpu.free_memory_bytes > 0 &&
         gpu.free_memory_bytes + (own_contexts * context_bytes) < gpu.memory_bytes;
}

} // namespace

bool shares_host_memory(const DeviceInfo& gpu) {
  const std::uint64_t host = total_host_memory();
  return gpu.memory_bytes <= host && gpu.memory_bytes >= host - (host / 50);
}

void prepare_gpu_warnings(const std::string& backend) {
  if (backend == "cuda") {
    cuda::start_nvml();
  }
}

Warnings gpu_warnings(const DeviceInfo& gpu, std::size_t own_contexts) {
  const bool is_hip = gpu.backend == "hip";
  Warnings warnings;
  if (had_memory_in_use(gpu, own_contexts) ||
      cuda::count_compute_processes(gpu).value_or(0) > own_contexts) {
    warnings.push_back({fmt::format("another process is using GPU {}", gpu.id),
                        fmt::format("find it with {} and stop it, or choose another with --device",
                                    is_hip ? "rocm-smi --showpids" : "nvidia-smi")});
  }
  for (const auto& [is_for_hip, name, effect, harmless] : harmful_variables) {
    const std::string value = environment(name);
    if (is_for_hip == is_hip && !value.empty() &&
        std::strtol(value.c_str(), nullptr, 10) != harmless) {
      warnings.push_back({fmt::format("{} {}", name, effect), "unset it"});
    }
  }
  return warnings;
}

} // namespace gbench
