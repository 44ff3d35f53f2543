#include "backends/hip/hip_backend.hpp"

#include "backends/gpu/gpu_backend.hpp"
#include "backends/hip/hip_runtime.hpp"
#include "backends/hip/hiprtc.hpp"
#include "backends/hip/platform.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <unistd.h>

namespace gbench {
namespace {

DeviceInfo describe_hip_device(int id) {
  hipDeviceProp_t properties{};
  HIP_CALL(hipGetDeviceProperties, &properties, id);
  int version = 0;
  HIP_CALL(hipRuntimeGetVersion, &version);
  const auto limit = [](int number) { return static_cast<std::uint32_t>(number); };
  const double memory_clock = 1e3 * properties.memoryClockRate;
  DeviceInfo device{
      .backend = "hip",
      .id = id,
      .name = properties.name,
      .architecture = "",
      .address = fmt::format("{:04X}:{:02X}:{:02X}.0", properties.pciDomainID, properties.pciBusID,
                             properties.pciDeviceID),
      .driver = fmt::format("HIP {}.{}", version / 10'000'000, version / 100'000 % 100),
      .memory_bytes = properties.totalGlobalMem,
      .last_level_cache_bytes = limit(properties.l2CacheSize),
      .peak_bytes_per_second = peak_memory_rate(memory_clock, properties.memoryBusWidth),
      .clock_hertz = 1e3 * properties.clockRate,
      .memory_clock_hertz = memory_clock,
      .units = properties.multiProcessorCount,
      .warp_size = properties.warpSize,
      .max_unit_threads = limit(properties.maxThreadsPerMultiProcessor),
      .max_block_threads = limit(properties.maxThreadsPerBlock),
      .max_block = {limit(properties.maxThreadsDim[0]), limit(properties.maxThreadsDim[1]),
                    limit(properties.maxThreadsDim[2])},
      .max_shared_bytes = static_cast<std::uint32_t>(properties.sharedMemPerBlock),
      .features = {Feature::known_clock}};
  // Consumer cards have no UUID.
  if (hipUUID uuid{}; HIP_FUNCTION(hipDeviceGetUuid)(&uuid, id) == hipSuccess &&
                      std::ranges::count(uuid.bytes, 0) < std::ssize(uuid.bytes) / 2) {
    device.uuid = uuid_text(uuid.bytes);
  }
  hip::complete_description(device, properties);
  // HIP does not give the size of L1. No GPU that it supports has less than this.
  device.caches = {{std::uint64_t{16} << 10U, device.units}, {limit(properties.l2CacheSize)}};
  if (device.last_level_cache_bytes > device.caches.back().bytes) {
    device.caches.push_back({device.last_level_cache_bytes});
  }
  return device;
}

std::string locate_in_rocm(const std::string& compiler) {
  return locate_compiler(compiler, fs::path(GBENCH_ROCM_ROOT) / "bin");
}

/// HIP finds no device where there is none, but also where the user may not open the driver.
hipError_t count_devices(int& count) {
  constexpr const char* driver = "/dev/kfd";
  const bool has_driver = access(driver, F_OK) == 0;
  if (has_driver && access(driver, R_OK | W_OK) != 0) {
    throw PointFailure("this user may not open {}; join its group, often render", driver);
  }
  try {
    return HIP_FUNCTION(hipGetDeviceCount)(&count);
  } catch (const PointFailure& error) {
    if (!has_driver) {
      throw NoDevice("no driver is installed ({})", error.what());
    }
    throw PointFailure("{}; this build needs ROCm {}, so add its lib folder to LD_LIBRARY_PATH",
                       error.what(), HIP_VERSION_MAJOR);
  }
}

class HipBackend : public GpuBackend {
public:
  DeviceInfo stand_in(const std::string& architecture) override {
    if (!hip::hiprtc_knows(architecture)) {
      throw InvalidPoint(
          "--gpu-architecture {}: the hiprtc of HIP {}.{} does not know that target; "
          "check the name, or use a later ROCm",
          architecture, HIP_VERSION_MAJOR, HIP_VERSION_MINOR);
    }
    // GCN and CDNA are gfx9xx; RDNA has four digits.
    const bool wide = split(architecture, ':').front().size() == std::string_view("gfx90a").size();
    return {.backend = "hip",
            .name = architecture,
            .architecture = architecture,
            .warp_size = wide ? 64 : 32,
            .max_block = {1024, 1024, 1024},
            .max_shared_bytes = 64 * 1024,
            .features = {Feature::launch_events, Feature::known_clock}};
  }

  void choose_options(Point& point, const DeviceInfo& device, Code code) override {
    // AMD's code runs on its own target only. The device's own is also one that hiprtc knows.
    const std::string typed = lower(point.value_or(options::gpu_architecture, device.architecture));
    if (typed != device.architecture && split(typed, ':').front() != device.architecture) {
      point.refuse(options::gpu_architecture,
                   fmt::format("that code cannot run on this {} device; add --compile-only, or "
                               "leave the option out",
                               device.architecture));
    }
    point.set(options::gpu_architecture, device.architecture);
    if (point.choose(options::compiler, code == Code::kernels ? "hiprtc" : "hipcc") != "hiprtc") {
      locate_in_rocm(point[options::compiler]);
    } else if (code == Code::vendor_library) {
      point.refuse(options::compiler, "host code, such as rocPRIM's, is built by hipcc");
    }
  }

  std::unique_ptr<GpuRuntime> make_runtime(int id) override { return hip::make_runtime(id); }

protected:
  bool has_direct_access(int id, int peer) override {
    int has_access = 0;
    HIP_CALL(hipDeviceCanAccessPeer, &has_access, id, peer);
    return has_access != 0;
  }

  Names header_flags(const Point& /*point*/) override {
    return {"-D__HIP_PLATFORM_AMD__", "-idirafter", GBENCH_ROCM_ROOT "/include"};
  }

  Compiler gpu_compiler(const Program& program, const Point& point) override {
    const std::string& architecture = point[options::gpu_architecture];
    if (program.trusted || point[options::compiler] == "hiprtc") {
      Names flags = hip::target_flags(architecture);
      flags.emplace_back("-std=c++17");
      return hip::hiprtc_compiler(compile_flags(flags, program, point), program.kernel_expression);
    }
    // hipcc would otherwise turn to nvcc on a machine that has both.
    setenv("HIP_PLATFORM", "amd", 1);
    Names flags{"-x", "hip", "--offload-arch=" + architecture, "-std=c++17", "-O3"};
    const bool library = program.code == Code::vendor_library;
    const Names output = library ? Names{"-shared", "-fPIC"} : Names{"--cuda-device-only", "-c"};
    flags.insert(flags.end(), output.begin(), output.end());
    return external_compiler(locate_in_rocm(point[options::compiler]),
                             compile_flags(flags, program, point), ".hip",
                             library ? ".so" : ".hsaco");
  }

  std::vector<DeviceInfo> find_devices() override {
    int count = 0;
    const hipError_t result = count_devices(count);
    if (result == hipErrorNoDevice) {
      return {};
    }
    hip::check(result, "hipGetDeviceCount");
    std::vector<DeviceInfo> devices;
    devices.reserve(static_cast<std::size_t>(count));
    for (int id = 0; id < count; ++id) {
      devices.push_back(describe_hip_device(id));
    }
    return devices;
  }
};

} // namespace

std::unique_ptr<Backend> make_hip_backend() {
  return std::make_unique<HipBackend>();
}

} // namespace gbench
