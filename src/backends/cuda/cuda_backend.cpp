#include "backends/cuda/cuda_backend.hpp"

#include "backends/cuda/cublas.hpp"
#include "backends/cuda/cuda_runtime.hpp"
#include "backends/cuda/driver.hpp"
#include "backends/cuda/targets.hpp"
#include "backends/gpu/gpu_backend.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <array>
#include <fstream>

namespace gbench {
namespace {

constexpr int hopper = 90;

std::set<Feature> features_of(int capability) {
  std::set<Feature> features{Feature::ptx, Feature::known_clock};

  if (capability >= hopper) {
    features.insert({Feature::bulk_prefetch, Feature::dependent_launch});
  }
  return features;
}

/// The values are from the programming guide's table of capabilities. They serve a GPU that is not
/// in this machine.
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
  return fmt::format("{}{}CUDA {}", module, module.empty() ? "" : ", ", cuda::release_name(api));
}

DeviceInfo describe_cuda_device(int id) {
  const CUdevice device = cuda::device_of(id);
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
          .features = features_of(capability),
          // The driver does not give the size of L1. Shared memory is carved out of that cache, so
          // it is at least this large.
          .caches = {{limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
                      get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)},
                     {limit(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)}}};
}

std::string locate_in_toolkit(const std::string& compiler) {
  static const fs::path folder = [] {
    for (const fs::path& root : cuda::toolkit_roots()) {
      if (!find_program(root / "bin/nvcc").empty()) {
        return root / "bin";
      }
    }
    return fs::path();
  }();
  return locate_compiler(compiler, folder);
}

bool says(const std::string& compiler, std::string_view word) {
  return contains(remembered_output({compiler, "--version"}), word);
}

cuda::Release nvcc_release(const std::string& path) {
  return cuda::release_after("release ", remembered_output({path, "--version"}));
}

cuda::Release compiler_release(const Point& point) {
  if (point[options::compiler] == "nvrtc") {
    return cuda::nvrtc_for(cuda::known_target(point[options::gpu_architecture])).release;
  }
  const std::string path = locate_in_toolkit(point[options::compiler]);
  try {
    // Clang is told to write the PTX of the oldest release.
    return says(path, "NVIDIA") ? nvcc_release(path) : cuda::oldest_release;
  } catch (const PointFailure&) {
    return 0; // a compiler that does not answer fails the rows that need it
  }
}

/// Checks a compiler other than NVRTC. Throws InvalidPoint.
void check_external_compiler(const Point& point, bool ptx, Code code) {
  const std::string path = locate_in_toolkit(point[options::compiler]);
  try {
    const bool is_nvcc = says(path, "NVIDIA");
    if (!is_nvcc && !says(path, "clang")) {
      point.refuse(options::compiler, "CUDA kernels need nvrtc, nvcc or clang++");
    }
    if (is_nvcc) {
      const cuda::Release release = nvcc_release(path);
      cuda::check_driver_takes(release, ptx,
                               fmt::format("{} (CUDA {})", path, cuda::release_name(release)));
    } else if (code == Code::vendor_library) {
      point.refuse(options::compiler, "host code, such as CUB's, is built by nvcc");
    }
  } catch (const PointFailure&) {
    return; // a compiler that does not answer fails the rows that need it
  }
}

class CudaBackend : public GpuBackend {
public:
  DeviceInfo stand_in(const std::string& architecture) override {
    const int capability = cuda::known_target(architecture).capability;
    return {.backend = "cuda",
            .name = architecture,
            .architecture = architecture,
            .warp_size = 32,
            .max_shared_bytes = max_shared_kibibytes(capability) * 1024,
            .features = features_of(capability)};
  }

  void choose_options(Point& point, const DeviceInfo& device, Code code) override {
    const cuda::Target target =
        cuda::runnable_target(lower(point.value_or(options::gpu_architecture, "")), device);
    point.set(options::gpu_architecture, target.name());
    if (point.choose(options::compiler, code == Code::kernels ? "nvrtc" : "nvcc") != "nvrtc") {
      check_external_compiler(point, target.ptx, code);
    } else if (code == Code::vendor_library) {
      point.refuse(options::compiler, "host code, such as CUB's, is built by nvcc");
    }
  }

  DeviceInfo device_in_use(const Point& point, DeviceInfo device) override {
    device.compiler_release = compiler_release(point);
    return device;
  }

  std::unique_ptr<GpuRuntime> make_runtime(int id) override { return cuda::make_runtime(id); }

  void require_blas() override { cuda::require_cublas(); }

protected:
  bool has_direct_access(int id, int peer) override {
    int has_access = 0;
    // A broken GPU makes this call fail, and must not hide the others.
    CUDA_FUNCTION(cuDeviceCanAccessPeer)(&has_access, cuda::device_of(id), cuda::device_of(peer));
    return has_access != 0;
  }

  Names header_flags(const Point& point) override {
    const fs::path library =
        cuda::nvrtc_for(cuda::known_target(point[options::gpu_architecture])).file;
    std::vector<fs::path> roots = cuda::toolkit_roots();
    roots.insert(roots.begin(), library.parent_path().parent_path());
    for (const fs::path& root : roots) {
      if (std::error_code unreadable; fs::exists(root / "include/cuda_fp16.h", unreadable)) {
        // CUDA 13 has moved CUB, Thrust and libcu++ into a folder of their own.
        return {"-I" + (root / "include").string(), "-I" + (root / "include/cccl").string()};
      }
    }
    return {};
  }

  Compiler gpu_compiler(const Program& program, const Point& point) override {
    const std::string& architecture = point[options::gpu_architecture];
    const cuda::Target target = cuda::known_target(architecture);
    const auto flags = [&](Names base) {
      base.emplace_back("-std=c++17");
      return compile_flags(std::move(base), program, point);
    };
    if (program.trusted || point[options::compiler] == "nvrtc") {
      // NVRTC takes a generic lambda for host code, unless all code is the device's by default.
      Names base = program.user_file.empty() ? Names{} : header_flags(point);
      base.insert(base.end(), {"-arch=" + architecture, "--device-int128", "-default-device"});
      return cuda::nvrtc_compiler(cuda::nvrtc_for(target), flags(base), target.ptx,
                                  program.kernel_expression);
    }
    const std::string path = locate_in_toolkit(point[options::compiler]);
    if (program.code == Code::vendor_library) {
      Names base{"-arch=" + architecture, "-O3", "-shared", "-Xcompiler=-fPIC"};
      if (!program.user_file.empty()) {
        // The user's code may call cuBLAS, which the loader must find without any variable.
        const fs::path root = fs::canonical(path).parent_path().parent_path();
        base.insert(base.end(), {"-Xlinker=-rpath=" + (root / "lib64").string(),
                                 "-Xlinker=-rpath=" + (root / "lib").string()});
        // NVRTC allows both, so a kernel keeps compiling when it gains a launcher.
        base.insert(base.end(), {"--expt-relaxed-constexpr", "--extended-lambda"});
      }
      return external_compiler(path, flags(base), ".cu", ".so");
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

  std::vector<DeviceInfo> find_devices() override {
    cuda::start_driver();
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
