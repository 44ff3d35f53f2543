#include "backends/cuda/cuda_backend.hpp"

#include "backends/cuda/cuda_runtime.hpp"
#include "backends/cuda/driver.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "backends/gpu/gpu_backend.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>

namespace gbench {
namespace {

constexpr int hopper = 90;

/// sm_90, sm_90a or compute_80.
struct Target {
  bool ptx = false;
  int capability = 0;
  std::string suffix;
};

Target parse_target(const std::string& architecture) {
  const Names parts = split(architecture, '_');
  Target target{.ptx = parts.front() == "compute", .suffix = ""};
  const std::string& number = parts.back();
  target.suffix =
      std::from_chars(number.data(), number.data() + number.size(), target.capability).ptr;
  const std::vector<int>& known = cuda::supported_capabilities();
  if (parts.size() != 2 || (!target.ptx && parts.front() != "sm") ||
      !(target.suffix.empty() || target.suffix == "a" || target.suffix == "f") ||
      std::ranges::count(known, target.capability) == 0) {
    throw InvalidPoint("--gpu-architecture {}: this CUDA Toolkit compiles for sm_{}", architecture,
                       fmt::join(known, ", sm_"));
  }
  return target;
}

std::set<Feature> features_of(int capability) {
  std::set<Feature> features{Feature::ptx, Feature::known_clock};

  if (capability >= hopper) {
    features.insert({Feature::bulk_prefetch, Feature::dependent_launch});
  }
  return features;
}

/// For a GPU that is not here to be asked, from the programming guide's table of capabilities.
std::uint32_t max_shared_kibibytes(int capability) {
  if (capability >= hopper && capability < 120) {
    return 227;
  }
  if (capability == 80 || capability == 87) {
    return 163;
  }
  return capability > 80 ? 99 : 64;
}

std::string driver_version() {
  int api = 0;
  CUDA_CALL(cuDriverGetVersion, &api);
  std::string module;
  std::ifstream("/sys/module/nvidia/version") >> module;
  return fmt::format("{}{}CUDA {}.{}", module, module.empty() ? "" : ", ", api / 1000,
                     api % 1000 / 10);
}

DeviceInfo describe_cuda_device(int id) {
  CUdevice device = 0;
  CUDA_CALL(cuDeviceGet, &device, id);
  std::array<char, 256> name{};
  CUDA_CALL(cuDeviceGetName, name.data(), name.size(), device);
  std::array<char, 32> address{};
  CUDA_CALL(cuDeviceGetPCIBusId, address.data(), address.size(), device);
  // Unlike the first version, this one tells MIG instances apart.
  CUuuid uuid{};
  CUDA_CALL(cuDeviceGetUuid_v2, &uuid, device);
  std::size_t memory = 0;
  CUDA_CALL(cuDeviceTotalMem, &memory, device);
  const auto get = [&](CUdevice_attribute which) { return cuda::attribute(device, which); };
  const auto limit = [&](CUdevice_attribute which) {
    return static_cast<std::uint32_t>(get(which));
  };
  const int capability = (10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)) +
                         get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  const double memory_clock = 1e3 * get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  return {.backend = "cuda",
          .id = id,
          .name = name.data(),
          .architecture = fmt::format("sm_{}", capability),
          .address = address.data(),
          .driver = driver_version(),
          .uuid = uuid_text(uuid.bytes),
          .memory_bytes = memory,
          .last_level_cache_bytes = limit(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
          .peak_bytes_per_second =
              peak_memory_rate(memory_clock, get(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)),
          .clock_hertz = 1e3 * get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
          .memory_clock_hertz = memory_clock,
          .wall_clock_hertz = 1e9, // %globaltimer counts nanoseconds
          .units = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .warp_size = get(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
          .max_unit_threads = limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
          .max_block_threads = limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          .max_block = {limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                        limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                        limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
          .max_shared_bytes = limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
          .features = features_of(capability)};
}

/// Machine code runs only within its own generation; PTX is translated for any later one.
std::string runnable_architecture(const std::string& typed, const DeviceInfo& device) {
  const Target target = parse_target(typed);
  const int present = parse_target(device.architecture).capability;
  if (target.capability > present || (target.capability != present && !target.suffix.empty())) {
    throw InvalidPoint("--gpu-architecture {}: that code cannot run on this {} device; add "
                       "--compile-only, or leave the option out",
                       typed, device.architecture);
  }
  return target.capability / 10 == present / 10 ? typed
                                                : fmt::format("compute_{}", target.capability);
}

std::string locate_in_toolkit(const std::string& compiler) {
  return locate_compiler(compiler, fs::path(GBENCH_CUDA_ROOT) / "bin");
}

bool says(const std::string& compiler, std::string_view word) {
  return contains(remembered_output({compiler, "--version"}), word);
}

class CudaBackend : public GpuBackend {
public:
  DeviceInfo stand_in(const std::string& architecture) override {
    const int capability = parse_target(architecture).capability;
    return {.backend = "cuda",
            .name = architecture,
            .architecture = architecture,
            .warp_size = 32,
            .max_shared_bytes = max_shared_kibibytes(capability) * 1024,
            .features = features_of(capability)};
  }

  void choose_options(Point& point, const DeviceInfo& device, Code code) override {
    const std::string typed = point.value_or(options::gpu_architecture, device.architecture);
    point.set(options::gpu_architecture, runnable_architecture(lower(typed), device));
    const std::string name =
        point.choose(options::compiler, code == Code::kernels ? "nvrtc" : "nvcc");
    const bool is_nvcc = name != "nvrtc" && says(locate_in_toolkit(name), "NVIDIA");
    if (name != "nvrtc" && !is_nvcc && !says(locate_in_toolkit(name), "clang")) {
      point.refuse(options::compiler, "CUDA kernels need nvrtc, nvcc or clang++");
    }
    if (code == Code::vendor_library && !is_nvcc) {
      point.refuse(options::compiler, "CUB's host code is built by nvcc");
    }
  }

  Compiler compiler(const Program& program, const Point& point) override {
    const std::string& architecture = point[options::gpu_architecture];
    const Target target = parse_target(architecture);
    const auto flags = [&](Names base) {
      base.emplace_back("-std=c++17");
      return compile_flags(std::move(base), program, point);
    };
    if (program.trusted || point[options::compiler] == "nvrtc") {
      // NVRTC takes a generic lambda for host code, unless all code is the device's by default.
      return cuda::nvrtc_compiler(
          flags({"-arch=" + architecture, "--device-int128", "-default-device"}), target.ptx);
    }
    const std::string path = locate_in_toolkit(point[options::compiler]);
    if (program.code == Code::vendor_library) {
      return external_compiler(
          path, flags({"-arch=" + architecture, "-O3", "-shared", "-Xcompiler=-fPIC"}), ".cu",
          ".so");
    }
    if (says(path, "clang")) {
      // PTX, with none of the toolkit's files: clang supports each new toolkit only much later.
      const std::string gpu =
          fmt::format("--offload-arch=sm_{}{}", target.capability, target.suffix);
      return external_compiler(path,
                               flags({"-x", "cuda", gpu, "--cuda-device-only", "-nocudainc",
                                      "-nocudalib", "--cuda-feature=+ptx80", "-O3", "-S"}),
                               ".cu", ".ptx");
    }
    return external_compiler(path, flags({"-arch=" + architecture, target.ptx ? "-ptx" : "-cubin"}),
                             ".cu", target.ptx ? ".ptx" : ".cubin");
  }

  std::unique_ptr<GpuRuntime> make_runtime(int id) override { return cuda::make_runtime(id); }

protected:
  std::vector<DeviceInfo> find_devices() override {
    CUDA_CALL(cuInit, 0);
    int count = 0;
    CUDA_CALL(cuDeviceGetCount, &count);
    std::vector<DeviceInfo> devices;
    devices.reserve(static_cast<std::size_t>(count));
    for (int id = 0; id < count; ++id) {
      devices.push_back(describe_cuda_device(id));
    }
    return devices;
  }
};

} // namespace

std::unique_ptr<Backend> make_cuda_backend() {
  return std::make_unique<CudaBackend>();
}

} // namespace gbench
